#pragma once

#include <algorithm>
#include <cstdint>

namespace spillway {

// By how much the one exceeds the other, or else 0.
constexpr std::uint64_t surplus(std::uint64_t amount, std::uint64_t over) {
  return amount - std::min(amount, over);
}

}  // namespace spillway
