#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "spillway/endian.h"

namespace spillway {

// Builds a key for a tree from parts, so that keys sort as their parts do. Values may use it too.
class TreeKey {
 public:
  // Not defaulted, or `TreeKey()` would fill the room with zeros.
  TreeKey() {}

  TreeKey& byte(char tag) { return append({&tag, 1}); }
  // Keeps the order only as the last part.
  TreeKey& append(std::string_view bytes) {
    if (size_ <= kShortBytesMax && bytes.size() <= kShortBytesMax - size_) [[likely]] {
      bytes.copy(short_.data() + size_, bytes.size());
    } else {
      append_long(bytes);
    }
    size_ += bytes.size();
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

  operator std::string_view() const {
    return {long_.empty() ? short_.data() : long_.data(), size_};
  }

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

  static constexpr std::size_t kShortBytesMax = 128;

  void append_long(std::string_view bytes);

  std::size_t size_ = 0;
  std::vector<char> long_;
  std::array<char, kShortBytesMax> short_;
};

}  // namespace spillway
