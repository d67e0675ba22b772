spillway_add_library(spillway_server connection.cpp listener.cpp server.cpp)
target_link_libraries(spillway_server PUBLIC spillway_engine PRIVATE spdlog::spdlog)

add_executable(spillway-server lifecycle.cpp main.cpp startup_notes.cpp)
target_compile_definitions(spillway-server PRIVATE SPILLWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spillway-server PRIVATE spillway_server CLI11::CLI11 PkgConfig::systemd
                                              spdlog::spdlog)
