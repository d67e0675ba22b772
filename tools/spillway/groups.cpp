#include "tools/spillway/groups.h"

#include "tools/spillway/backup_commands.h"
#include "tools/spillway/commands.h"
#include "tools/spillway/store_commands.h"

namespace spillway::tool {
namespace {

Command rdb_group() {
  return {.name = "rdb",
          .summary = "Looks inside RDB files, and moves data in and out through them",
          .examples = {"spillway rdb top dump.rdb", "spillway rdb export dump.rdb --dir data"},
          .subcommands = {rdb_check_command(), rdb_info_command(), rdb_keys_command(),
                          rdb_top_command(), rdb_dump_command(), rdb_diff_command(),
                          rdb_import_command(), rdb_export_command()}};
}

Command aof_group() {
  return {.name = "aof",
          .summary = "Looks inside append-only files, repairs them and imports them",
          .examples = {"spillway aof check appendonlydir --fix",
                       "spillway aof dump appendonlydir --command flushall"},
          .subcommands = {aof_check_command(), aof_info_command(), aof_dump_command(),
                          aof_import_command()}};
}

}  // namespace

std::vector<Command> all_groups() {
  return {rdb_group(), aof_group(), store_group(), backup_group(), restore_command()};
}

}  // namespace spillway::tool
