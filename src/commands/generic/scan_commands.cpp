// Commands that walk a database's keys.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/option_parser.h"
#include "spillway/glob.h"

namespace spillway {
namespace {

constexpr std::int64_t kDefaultCount = 10;
constexpr std::uint64_t kKeysPerStep = 4096;
// SCAN holds its names until it knows the cursor that goes before them, so it stops at this size
// however large COUNT is.
constexpr std::size_t kScanBytesMax = 16 * kMiB;

struct Filter {
  std::optional<std::string_view> pattern;
  std::optional<std::string_view> type;

  bool passes(std::string_view name, ValueType actual_type) const {
    if (type && !equals_ignoring_case(*type, type_name(actual_type))) return false;
    return !pattern || pattern == "*" || glob_matches(*pattern, name);
  }
};

void scan(CommandContext& ctx) {
  std::uint64_t cursor = to_cursor(ctx.args().bytes(1));
  Filter filter;
  std::optional<std::int64_t> count;
  parse_options(ctx.args(), 2, [&](OptionParser& option) {
    if (option.keyword("novalues")) {
      throw CommandError("ERR NOVALUES option can only be used in HSCAN");
    }
    if (option.integer("count", count)) return *count > 0;
    return option.text("match", filter.pattern) || option.text("type", filter.type);
  });

  std::vector<std::string> names;
  std::size_t bytes = 0;
  const auto collect = [&](std::string_view name, ValueType type) {
    if (filter.passes(name, type)) bytes += sizeof(std::string) + names.emplace_back(name).size();
  };
  auto keys_left = static_cast<std::uint64_t>(count.value_or(kDefaultCount));
  do {
    const std::uint64_t step = std::min(keys_left, kKeysPerStep);
    cursor = ctx.unit().scan(ctx.session().database, cursor, step, collect);
    keys_left -= step;
  } while (cursor != 0 && keys_left > 0 && bytes < kScanBytesMax);

  ctx.reply().array(2);
  ctx.reply().bulk(to_decimal(cursor));
  ctx.reply().array(names.size());
  for (const std::string& name : names) ctx.reply().bulk(name);
}

void keys(CommandContext& ctx) {
  const Filter filter = {.pattern = ctx.args().bytes(1)};
  std::size_t count = 0;
  const auto write = [&](std::string_view name, ValueType type) {
    if (!filter.passes(name, type)) return;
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
     .summary = "Lists some of the database's keys, with a cursor that leads to the rest."},
    {.name = "keys",
     .arity = 2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kKeyspace | Acl::kDangerous,
     .tips = "request_policy:all_shards nondeterministic_output_order",
     .preparation = always<Preparation::kScanOrderIfCold>,
     .handler = keys,
     .since = "1.0.0",
     .summary = "Lists every key that fits a pattern, walking the whole database."},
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
