#pragma once

#include <cstdint>
#include <optional>

#include "values/string/string_value.h"

namespace spillway {

// From 1 to 64 adjacent bits. The first is the most significant.
struct BitField {
  std::uint64_t offset = 0;
  unsigned width = 1;

  std::size_t first_byte() const { return offset / 8; }
  std::size_t end_byte() const { return (offset + width + 7) / 8; }
  std::size_t bytes() const { return end_byte() - first_byte(); }
};

// A string as bits, which are numbered from the most significant of its first byte.
class Bitmap : public String {
 public:
  using String::String;

  // Past the end are zeros, and setting them lengthens the string.
  std::uint64_t get(BitField field) const;
  // To the low bits of `value`.
  void set(BitField field, std::uint64_t value);
  // Returns the old bit. It is an edit only if that differs, or the string is too short.
  bool exchange(std::uint64_t offset, bool bit);

  // Both take a range of bits within the string, which is not empty.
  std::uint64_t count(std::uint64_t begin, std::uint64_t end) const;
  std::optional<std::uint64_t> find(bool bit, std::uint64_t begin, std::uint64_t end) const;

 private:
  std::uint8_t byte_at(std::size_t offset) const;
};

}  // namespace spillway
