#pragma once

#include <absl/container/inlined_vector.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/endian.h"

namespace spillway {

// Builds a key for a tree from parts, so that keys sort as their parts do. Values may use it too.
class TreeKey {
 public:
  TreeKey& byte(char tag) {
    bytes_.push_back(tag);
    return *this;
  }
  // Keeps the order only as the last part.
  TreeKey& append(std::string_view bytes) {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    return *this;
  }
  TreeKey& fixed(std::uint64_t number, std::size_t width = 8) {
    append_big_endian(*this, number, width);
    return *this;
  }
  // One byte up to 247, or else 247 plus a width, and then that many bytes.
  TreeKey& number(std::uint64_t number) {
    if (number <= kShortNumberMax) return fixed(number, 1);
    const std::size_t width = (std::bit_width(number) + 7) / 8;
    return fixed(kShortNumberMax + width, 1).fixed(number, width);
  }

  operator std::string_view() const { return {bytes_.data(), bytes_.size()}; }

  // These read a part from the front of `rest`.
  static std::uint64_t take_fixed(std::string_view& rest, std::size_t width = 8) {
    const std::uint64_t number = load_big_endian(rest.data(), width);
    rest.remove_prefix(width);
    return number;
  }
  static std::uint64_t take_number(std::string_view& rest) {
    const std::uint64_t first = take_fixed(rest, 1);
    return first <= kShortNumberMax ? first : take_fixed(rest, first - kShortNumberMax);
  }

 private:
  static constexpr std::uint64_t kShortNumberMax = 247;

  absl::InlinedVector<char, 120> bytes_;
};

}  // namespace spillway
