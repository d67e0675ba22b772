#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/help.h"
#include "commands/option_parser.h"
#include "values/tree.h"

namespace spillway {
namespace {

void memory_usage(CommandContext& ctx) {
  constexpr std::int64_t kUsualSamples = 5;
  // What SAMPLES 0 comes to: more would read much from disk, and tell little more.
  constexpr std::int64_t kSamplesMax = 1024;
  // Its header, and its slot in the table.
  constexpr std::size_t kEntryBytes = sizeof(Entry) + 8;
  std::optional<std::int64_t> samples;
  parse_options(ctx.args(), 3, [&](OptionParser& option) {
    return option.integer("samples", samples) && *samples >= 0;
  });
  const Key key = ctx.key(2, Lookup::kPeek);
  if (!key.exists()) return ctx.reply().null();
  KeyBody body(key, key.type());
  const auto wanted = static_cast<std::uint64_t>(
      samples == 0 ? kSamplesMax : std::min(samples.value_or(kUsualSamples), kSamplesMax));
  const std::size_t bytes =
      body.head().pages ? Tree(body).estimate_bytes(wanted) : key.bytes().size();
  ctx.reply().count(kEntryBytes + key.name().size() + bytes);
}

constexpr CommandSpec kCommands[] = {
    {.name = "memory",
     .arity = -2,
     .since = "4.0.0",
     .summary = "Holds the subcommands that describe the use of memory."},
    {.name = "memory|usage",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .keys = {key_at(2, Access::kMetadata)},
     .handler = memory_usage,
     .since = "4.0.0",
     .summary = "Estimates the bytes that a key takes when all of it is in memory.",
     .usage = "<key> [SAMPLES <count>]"},
    {.name = "memory|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .handler = container_help,
     .since = "4.0.0",
     .summary = "Lists these subcommands."},
};

}  // namespace

std::span<const CommandSpec> memory_commands() { return kCommands; }

}  // namespace spillway
