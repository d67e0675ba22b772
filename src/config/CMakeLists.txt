spillway_add_library(spillway_config
  compound_types.cpp
  directives.cpp
  filter_settings.cpp
  load_settings.cpp
  modules.cpp
  network_settings.cpp
  rewrite.cpp
  setting.cpp
  setting_table.cpp
  setting_types.cpp
  unused_settings.cpp
  unused_types.cpp)
target_include_directories(spillway_config PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(spillway_config PUBLIC spillway_common PRIVATE spdlog::spdlog)
