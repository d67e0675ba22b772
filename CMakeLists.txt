cmake_minimum_required(VERSION 3.25)
project(spillway VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
                    -Werror)

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.1-c++)
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)
pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET rocksdb)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

set(SPILLWAY_SANITIZERS "" CACHE STRING "What to give -fsanitize=, such as address,undefined")
if(SPILLWAY_SANITIZERS)
  # These come first, so that CMAKE_CXX_FLAGS can override them.
  string(PREPEND CMAKE_CXX_FLAGS
    "-fsanitize=${SPILLWAY_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer ")
  # Instrumented code draws false warnings.
  add_compile_options(-Wno-error)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # As a shared library beside ASan's, its UBSan ignores log_path.
    add_link_options(-static-libasan -static-libubsan)
  endif()
endif()

# Parsing the standard library would otherwise be half of the build.
function(spillway_precompiled_headers name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <charconv> <chrono> <deque> <filesystem> <fstream> <functional> <future>
    <map> <memory> <optional> <queue> <random> <set> <span> <sstream> <string> <variant> <vector>
    ${ARGN})
endfunction()
spillway_precompiled_headers(spillway_headers)

function(spillway_add_library name)
  add_library(${name} ${ARGN})
  target_precompile_headers(${name} REUSE_FROM spillway_headers)
endfunction()

add_subdirectory(src/common)
add_subdirectory(storage)
add_subdirectory(src/config)
add_subdirectory(src/values)
add_subdirectory(src/rdb)
add_subdirectory(src/keyspace)
add_subdirectory(src/loader)
add_subdirectory(src/scripting)
add_subdirectory(src/commands)
add_subdirectory(src/engine)
add_subdirectory(src/server)
add_subdirectory(tools)
add_subdirectory(bench)
add_subdirectory(tools/package)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
