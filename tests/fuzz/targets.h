#pragma once

#include <string_view>

// Each target takes any bytes. Those that need files keep them in the working directory.
namespace spillway::fuzz {

// Aborts unless it holds, so that libFuzzer saves the input.
void require(bool holds, std::string_view property, std::string_view detail = {});

void resp_target(std::string_view input);
void glob_target(std::string_view input);
void config_target(std::string_view input);
void acl_target(std::string_view input);

void rdb_target(std::string_view input);
// The first byte tells whether the rest is a file, the commits of one, or a manifest.
void aof_target(std::string_view input);

// An RDB version in one byte, and then a value with its type byte.
void restore_target(std::string_view input);
void hyperloglog_target(std::string_view input);
// A command on each line.
void commands_target(std::string_view input);

// The decoders of cmsgpack, cjson and struct.
void lua_target(std::string_view input);

// These two are no targets: they save as seeds for `restore_target`, in the working directory, the
// values of an RDB file and those that commands make.
void harvest_file(std::string_view input);
void harvest_commands(std::string_view input);
void save_seed(unsigned version, std::string_view record);

}  // namespace spillway::fuzz
