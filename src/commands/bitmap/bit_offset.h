#pragma once

#include <cstdint>
#include <string_view>

#include "commands/command_context.h"

namespace spillway {

// The number of a bit, from a count of steps of `step_bits`. It must be one that a string may have.
inline std::uint64_t to_bit_offset(CommandContext& ctx, std::string_view steps,
                                   unsigned step_bits = 1) {
  constexpr const char* kError = "ERR bit offset is not an integer or out of range";
  std::int64_t signed_offset = 0;
  if (__builtin_mul_overflow(to_integer(steps, kError), step_bits, &signed_offset) ||
      signed_offset < 0) {
    throw CommandError(kError);
  }
  const auto offset = static_cast<std::uint64_t>(signed_offset);
  if (offset / 8 >= ctx.settings().proto_max_bulk_bytes && !ctx.unit().replaying()) {
    throw CommandError(kError);
  }
  return offset;
}

}  // namespace spillway
