spillway_add_tests(config_tests
                   SOURCES load_settings_test.cpp rewrite_test.cpp setting_table_test.cpp
                   LIBRARIES spillway_config)
