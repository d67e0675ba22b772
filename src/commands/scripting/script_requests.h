#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "commands/activity/activity.h"
#include "commands/command_context.h"
#include "commands/command_spec.h"
#include "commands/command_table.h"
#include "commands/scripting/script_run.h"
#include "commands/scripting/scripts.h"

// What the commands on scripts and those on functions share.
namespace spillway {

inline Scripts& scripts_of(CommandContext& ctx) { return *ctx.services().scripts; }

// Monitors see a script before the commands that it calls.
inline void show_to_monitors(CommandContext& ctx) {
  Activity& activity = *ctx.services().activity;
  if (activity.monitored()) [[unlikely]] {
    activity.show(ctx.session(), *find_command(ctx.args()), ctx.args(), ctx.origin());
  }
}

inline std::size_t count_script_keys(const Arguments& args, const char* not_integer) {
  const std::int64_t keys = args.integer(2, not_integer);
  if (keys < 0) throw CommandError("ERR Number of keys can't be negative");
  if (static_cast<std::size_t>(keys) > args.size() - 3) {
    throw CommandError("ERR Number of keys can't be greater than number of args");
  }
  return static_cast<std::size_t>(keys);
}

// Under either mode, all is freed at once.
inline bool has_flush_mode_or_none(const Arguments& args) {
  return args.size() == 2 || (args.size() == 3 && (args.is(2, "sync") || args.is(2, "async")));
}

template <ScriptKind kKind>
void kill_script(CommandContext& ctx) {
  ScriptRun* const run = scripts_of(ctx).running();
  if (run == nullptr) throw CommandError("NOTBUSY No scripts in execution right now.");
  run->kill(kKind);
  ctx.reply().ok();
}

constexpr std::string_view kKillTips = "request_policy:all_shards response_policy:one_succeeded";

// The row of a command that runs a script or a function.
constexpr CommandSpec runner(CommandSpec row, bool read_only) {
  row.arity = -3;
  row.flags = Flag::kNoScript | Flag::kStale | Flag::kSkipMonitor | Flag::kNoMandatoryKeys |
              (read_only ? Flag::kReadOnly : Flag::kMayWrite);
  row.acl = Acl::kScripting;
  row.keys = {counted_keys(3, read_only ? Access::kRead : Access::kRead | Access::kUpdate)};
  return row;
}

}  // namespace spillway
