spillway_add_library(spillway_scripting
  bit_library.cpp
  json_decoder.cpp
  json_encoder.cpp
  json_library.cpp
  msgpack_library.cpp
  sandbox.cpp
  sealing.cpp
  sha1.cpp
  shebang.cpp
  source.cpp
  standard_libraries.cpp
  struct_library.cpp)
target_include_directories(spillway_scripting PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(spillway_scripting
  PUBLIC spillway_common
  PRIVATE PkgConfig::lua OpenSSL::Crypto)
