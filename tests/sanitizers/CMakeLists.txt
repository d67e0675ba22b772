configure_file(CTestCustom.cmake.in ${PROJECT_BINARY_DIR}/CTestCustom.cmake @ONLY)

if(SPILLWAY_SANITIZERS MATCHES "address|leak")
  target_sources(spillway-server PRIVATE server_leak_check.cpp)
endif()
