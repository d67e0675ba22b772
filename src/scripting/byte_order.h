#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "scripting/sandbox.h"

// Integers of any width. Bytes beyond the eighth are written as zeros, and ignored when read.
namespace spillway::lua {

inline void append_integer(Builder& bytes, std::uint64_t number, std::size_t width,
                           std::endian order) {
  for (std::size_t index = 0; index < width; ++index) {
    const std::size_t place = order == std::endian::little ? index : width - 1 - index;
    bytes.append(static_cast<char>(place < 8 ? number >> 8 * place : 0));
  }
}

inline std::uint64_t read_unsigned(std::string_view bytes, std::endian order) {
  std::uint64_t number = 0;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const char byte = bytes[order == std::endian::big ? index : bytes.size() - 1 - index];
    number = number << 8 | static_cast<unsigned char>(byte);
  }
  return number;
}

inline std::int64_t read_signed(std::string_view bytes, std::endian order) {
  const std::size_t unused_bits = bytes.empty() || bytes.size() >= 8 ? 0 : 64 - 8 * bytes.size();
  return static_cast<std::int64_t>(read_unsigned(bytes, order) << unused_bits) >> unused_bits;
}

// Of four bytes or eight.
inline double read_real(std::string_view bytes, std::endian order) {
  const std::uint64_t bits = read_unsigned(bytes, order);
  if (bytes.size() == sizeof(double)) return std::bit_cast<double>(bits);
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

inline void append_real(Builder& bytes, double number, std::size_t width, std::endian order) {
  append_integer(bytes,
                 width == sizeof(double) ? std::bit_cast<std::uint64_t>(number)
                                         : std::bit_cast<std::uint32_t>(static_cast<float>(number)),
                 width, order);
}

}  // namespace spillway::lua
