// Commands that walk a database's keys.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/limits.h"
#include "commands/scan_options.h"

namespace spillway {
namespace {

void scan(CommandContext& ctx) {
  constexpr std::uint64_t kKeysPerStep = 4096;
  const std::uint64_t start = to_cursor(ctx.args().bytes(1));
  const ScanOptions options = parse_scan_options(ctx.args(), 2, std::nullopt);
  reply_scan(
      ctx, start, options.count,
      [&](std::uint64_t cursor, std::uint64_t count, AddElement add) {
        const auto collect = [&](std::string_view name, ValueType type) {
          if (options.type && !equals_ignoring_case(*options.type, type_name(type))) return;
          if (options.matches(name)) add(name);
        };
        return ctx.unit().scan(ctx.session().database, cursor, count, collect);
      },
      kKeysPerStep);
}

void keys(CommandContext& ctx) {
  check_glob(ctx.args().bytes(1));
  const ScanOptions filter = {.pattern = ctx.args().bytes(1)};
  std::size_t count = 0;
  const auto write = [&](std::string_view name, ValueType /*type*/) {
    if (!filter.matches(name)) return;
    ctx.reply().bulk(name);
    ++count;
  };
  ctx.reply().begin_array();
  ctx.unit().visit_keys(ctx.session().database, write);
  ctx.reply().end_array(count);
}

void randomkey(CommandContext& ctx) {
  const std::optional<std::string> name = ctx.unit().random_key(ctx.session().database);
  name ? ctx.reply().bulk(*name) : ctx.reply().null();
}

constexpr CommandSpec kCommands[] = {
    {.name = "scan",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kKeyspace,
     .tips = "nondeterministic_output request_policy:special response_policy:special",
     .preparation = always<Preparation::kScanOrder>,
     .handler = scan,
     .since = "2.8.0",
     .summary = "Lists some of the database's keys, with a cursor that leads to the rest.",
     .usage = "<cursor> [MATCH <pattern>] [COUNT <count>] [TYPE <type>]"},
    {.name = "keys",
     .arity = 2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kKeyspace | Acl::kDangerous,
     .tips = "request_policy:all_shards nondeterministic_output_order",
     .preparation = always<Preparation::kScanOrderIfCold>,
     .handler = keys,
     .since = "1.0.0",
     .summary = "Lists every key that fits a pattern, walking the whole database.",
     .usage = "<pattern>"},
    {.name = "randomkey",
     .arity = 1,
     .flags = Flag::kReadOnly,
     .acl = Acl::kKeyspace,
     .tips = "request_policy:all_shards response_policy:special nondeterministic_output",
     .preparation = always<Preparation::kScanOrderIfCold>,
     .handler = randomkey,
     .since = "1.0.0",
     .summary = "Picks one of the database's keys by chance."},
};

}  // namespace

std::span<const CommandSpec> scan_commands() { return kCommands; }

}  // namespace spillway
