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
