pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-pull)

spillway_add_library(spillway_server
  addresses.cpp
  connection.cpp
  listener.cpp
  metrics.cpp
  metrics_endpoint.cpp
  outbox.cpp
  reception.cpp
  server.cpp
  socket_dialer.cpp
  sockets.cpp
  tls_context.cpp
  tls_session.cpp)
target_link_libraries(spillway_server
  PUBLIC spillway_engine PkgConfig::prometheus
  PRIVATE OpenSSL::SSL spdlog::spdlog)

add_executable(spillway-server lifecycle.cpp main.cpp startup_notes.cpp)
target_compile_definitions(spillway-server PRIVATE SPILLWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spillway-server PRIVATE spillway_server CLI11::CLI11 PkgConfig::systemd
                                              spdlog::spdlog)
