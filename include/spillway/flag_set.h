#pragma once

#include <type_traits>

namespace spillway {

// Opts an enum of single bits in to the operations below.
template <typename Enum>
inline constexpr bool kIsFlagSet = false;

template <typename Enum>
concept FlagSet = kIsFlagSet<Enum>;

template <FlagSet Set>
constexpr Set operator|(Set left, Set right) {
  using Bits = std::underlying_type_t<Set>;
  return static_cast<Set>(static_cast<Bits>(left) | static_cast<Bits>(right));
}

template <FlagSet Set>
constexpr bool has_any(Set set, Set wanted) {
  using Bits = std::underlying_type_t<Set>;
  return (static_cast<Bits>(set) & static_cast<Bits>(wanted)) != 0;
}

}  // namespace spillway
