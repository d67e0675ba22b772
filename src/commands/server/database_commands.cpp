// Commands on whole databases.

#include <cstdint>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/option_parser.h"
#include "commands/server_control.h"
#include "commands/transfer/save_control.h"

namespace spillway {
namespace {

void dbsize(CommandContext& ctx) {
  ctx.reply().count(ctx.unit().count_keys(ctx.session().database));
}

// Under either, the keys are gone at once and their space is reclaimed in the background.
void check_flush_mode(const Arguments& args) {
  parse_options(args, 1, [&](OptionParser& option) {
    return args.size() == 2 && (option.keyword("sync") || option.keyword("async"));
  });
}

void flushdb(CommandContext& ctx) {
  check_flush_mode(ctx.args());
  ctx.unit().flush(ctx.session().database);
  ctx.unit().note_replacement();
  ctx.reply().ok();
}

void flushall(CommandContext& ctx) {
  check_flush_mode(ctx.args());
  for (std::uint32_t database = 0; database < ctx.settings().databases; ++database) {
    ctx.unit().flush(database);
  }
  if (!ctx.unit().replaying() && !ctx.settings().save_rules.empty()) {
    ctx.server().saving().start_over();
  }
  ctx.unit().note_replacement();
  ctx.reply().ok();
}

void swapdb(CommandContext& ctx) {
  const std::int64_t first = ctx.args().integer(1, kInt32Range, "ERR invalid first DB index");
  const std::int64_t second = ctx.args().integer(2, kInt32Range, "ERR invalid second DB index");
  const std::uint32_t one = ctx.database(first);
  const std::uint32_t other = ctx.database(second);
  if (one != other) {
    ctx.unit().swap_databases(one, other);
    ctx.unit().note_replacement();
  }
  ctx.reply().ok();
}

constexpr CommandSpec kCommands[] = {
    {.name = "dbsize",
     .arity = 1,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kKeyspace,
     .tips = "request_policy:all_shards response_policy:agg_sum",
     .preparation = always<Preparation::kKeyCounts>,
     .handler = dbsize,
     .since = "1.0.0",
     .summary = "Counts the database's keys, in memory and on disk."},
    {.name = "flushdb",
     .arity = -1,
     .flags = Flag::kWrite,
     .acl = Acl::kKeyspace | Acl::kDangerous,
     .tips = tips::kAllShards,
     .handler = flushdb,
     .since = "1.0.0",
     .summary = "Empties this connection's database.",
     .usage = "[ASYNC | SYNC]"},
    {.name = "flushall",
     .arity = -1,
     .flags = Flag::kWrite,
     .acl = Acl::kKeyspace | Acl::kDangerous,
     .tips = tips::kAllShards,
     .handler = flushall,
     .since = "1.0.0",
     .summary = "Empties every database.",
     .usage = "[ASYNC | SYNC]"},
    {.name = "swapdb",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kKeyspace | Acl::kDangerous,
     .handler = swapdb,
     .since = "4.0.0",
     .summary = "Exchanges the contents of two databases, for all connections.",
     .usage = "<index1> <index2>"},
};

}  // namespace

std::span<const CommandSpec> database_commands() { return kCommands; }

}  // namespace spillway
