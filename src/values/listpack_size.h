#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "spillway/text.h"

// What elements would take in one of Redis's listpacks.
namespace spillway {

// A listpack's header and end mark.
constexpr std::size_t kEmptyListpackBytes = 7;

// Sizes of a listpack's element, without the length that follows it.
constexpr std::size_t listpack_integer_bytes(std::int64_t number) {
  if (number >= 0 && number < 128) return 1;
  const std::size_t bits =
      1 + std::bit_width(static_cast<std::uint64_t>(number < 0 ? ~number : number));
  if (bits <= 13) return 2;
  return bits <= 32 ? 1 + (bits + 7) / 8 : 9;
}
constexpr std::size_t listpack_string_header_bytes(std::size_t size) {
  if (size < 64) return 1;
  return size < 4096 ? 2 : 5;
}
constexpr std::size_t listpack_back_length_bytes(std::size_t element_bytes) {
  return (std::bit_width(element_bytes) + 6) / 7;
}

struct ListpackSize {
  void add(std::int64_t number) { add_element(listpack_integer_bytes(number)); }
  void add(std::string_view text) {
    if (const std::optional<std::int64_t> number = parse_integer(text)) return add(*number);
    add_element(listpack_string_header_bytes(text.size()) + text.size());
  }

  std::size_t bytes = 0;
  // Whether it has an element whose length Redis 8.8 and older versions write differently.
  bool disputed = false;

 private:
  void add_element(std::size_t size) {
    bytes += size + listpack_back_length_bytes(size);
    disputed =
        disputed || size == (1U << 14) - 1 || size == (1U << 21) - 1 || size == (1U << 28) - 1;
  }
};

}  // namespace spillway
