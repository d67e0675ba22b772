#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "commands/command_context.h"

// What the commands that block or pop from several keys share. Each throws Redis's errors.
namespace spillway {

// Nothing stands for no limit.
std::optional<UnixMillis> deadline_after_seconds(CommandContext& ctx, std::string_view seconds);
std::optional<UnixMillis> deadline_after_milliseconds(CommandContext& ctx,
                                                      std::string_view milliseconds);

// Blocks, or where it may not, replies with a null array.
void block_or_time_out(CommandContext& ctx, Wait wait);

// Calls `serve(name, value)` for the first of these keys that exists, and tells whether one does.
template <typename Value, typename Serve, typename... Extra>
bool serve_first(CommandContext& ctx, std::size_t first_key, std::size_t key_count, Serve serve,
                 const Extra&... extra) {
  for (std::size_t index = first_key; index < first_key + key_count; ++index) {
    if (auto value = ctx.open<Value>(index, Lookup::kWrite, extra...); value.exists()) {
      serve(ctx.args().bytes(index), value);
      return true;
    }
    ctx.unit().release_keys();
  }
  return false;
}

// The argument after the key in LPOP, SPOP or ZPOPMIN.
inline std::uint64_t pop_count(const Arguments& args) {
  return static_cast<std::uint64_t>(
      args.integer(2, {.min = 0}, "ERR value is out of range, must be positive"));
}

// "numkeys key [key ...] <end> [COUNT count]", as in LMPOP and ZMPOP.
struct MultiPop {
  std::size_t first_key = 0;
  std::size_t key_count = 0;
  // Whether it names the second of the two ends.
  bool from_back = false;
  std::uint64_t count = 1;
};

// `first` is the index of numkeys.
MultiPop parse_multi_pop(const Arguments& args, std::size_t first, std::string_view front,
                         std::string_view back);

}  // namespace spillway
