#pragma once

#include "tools/spillway/command.h"

// The subcommands of `rdb` and `aof`. Each is declared in the file that runs it.
namespace spillway::tool {

Command rdb_check_command();
Command rdb_info_command();
Command rdb_keys_command();
Command rdb_top_command();
Command rdb_dump_command();
Command rdb_diff_command();
Command rdb_import_command();
Command rdb_export_command();

Command aof_check_command();
Command aof_info_command();
Command aof_dump_command();
Command aof_import_command();

inline Option aof_path_option(std::string& path) {
  return {.name = "PATH",
          .help = "A manifest, a folder with one, a data directory, or a single file",
          .target = &path,
          .required = true};
}

}  // namespace spillway::tool
