#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/option_parser.h"
#include "commands/string/string_access.h"
#include "commands/string/subsequence.h"

namespace spillway {
namespace {

struct Options {
  bool size_only = false;
  bool offsets = false;
  bool with_run_sizes = false;
  std::optional<std::int64_t> run_size_min;

  bool match(OptionParser& option) {
    return option.flag("len", size_only) || option.flag("idx", offsets) ||
           option.flag("withmatchlen", with_run_sizes) ||
           option.integer("minmatchlen", run_size_min);
  }
};

// Redis bounds a table of four bytes a cell. Ours is smaller, but the bound also limits the time.
void check_table_size(const Settings& settings, std::size_t first_size, std::size_t second_size) {
  const std::uint64_t cells_max = settings.proto_max_bulk_bytes / sizeof(std::uint32_t);
  if (first_size + 1 > cells_max / (second_size + 1)) {
    throw CommandError(
        "ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
  }
}

void write_offsets(resp::ReplyWriter& reply, std::vector<CommonRun> runs, const Options& options) {
  std::size_t total_size = 0;
  for (const CommonRun& run : runs) total_size += run.size;
  std::erase_if(runs, [&](const CommonRun& run) {
    return static_cast<std::int64_t>(run.size) < options.run_size_min.value_or(0);
  });

  reply.map(2);
  reply.bulk("matches");
  reply.array(runs.size());
  for (const CommonRun& run : runs) {
    reply.array(options.with_run_sizes ? 3 : 2);
    for (const std::size_t offset : {run.first_offset, run.second_offset}) {
      reply.array(2);
      reply.count(offset);
      reply.count(offset + run.size - 1);
    }
    if (options.with_run_sizes) reply.count(run.size);
  }
  reply.bulk("len");
  reply.count(total_size);
}

void lcs(CommandContext& ctx) {
  const Key first_key = ctx.key(1, Lookup::kRead);
  const Key second_key = ctx.key(2, Lookup::kRead);
  if (first_key.head().type != ValueType::kString || second_key.head().type != ValueType::kString) {
    throw CommandError("ERR The specified keys must contain string values");
  }
  Options options;
  parse_options(ctx.args(), 3, [&](OptionParser& option) { return options.match(option); });
  if (options.size_only && options.offsets) {
    throw CommandError("ERR If you want both the length and indexes, please just use IDX.");
  }
  check_table_size(ctx.settings(), string_size(first_key), string_size(second_key));
  std::string first_copy;
  std::string second_copy;
  const std::string_view first = whole_string(first_key, first_copy);
  const std::string_view second = whole_string(second_key, second_copy);

  if (options.size_only) {
    return ctx.reply().count(common_subsequence_size(first, second));
  }
  std::vector<CommonRun> runs = common_subsequence(first, second);
  if (options.offsets) return write_offsets(ctx.reply(), std::move(runs), options);
  std::string subsequence;
  std::ranges::reverse(runs);
  for (const CommonRun& run : runs) subsequence += first.substr(run.first_offset, run.size);
  ctx.reply().bulk(subsequence);
}

constexpr CommandSpec kCommands[] = {
    {.name = "lcs",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kString,
     .keys = {key_range(1, 2, Access::kRead)},
     .handler = lcs,
     .since = "7.0.0",
     .summary = "Finds the longest subsequence that two strings share.",
     .usage = "<key1> <key2> [LEN] [IDX] [MINMATCHLEN <min-match-len>] [WITHMATCHLEN]"},
};

}  // namespace

std::span<const CommandSpec> lcs_commands() { return kCommands; }

}  // namespace spillway
