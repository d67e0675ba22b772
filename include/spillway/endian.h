#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

namespace spillway {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

template <typename T>
requires std::is_trivially_copyable_v<T> T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
requires std::is_trivially_copyable_v<T>
void store(char* bytes, const T& value) { std::memcpy(bytes, &value, sizeof value); }

// `Output` is a string or a ByteBuffer.
template <typename Output, typename T>
requires std::is_trivially_copyable_v<T>
void append_little_endian(Output& out, const T& value) {
  out.append(std::string_view(reinterpret_cast<const char*>(&value), sizeof value));
}

// Big-endian numbers sort as their bytes do. These two use the low `width` bytes.
template <typename Output>
void append_big_endian(Output& out, std::uint64_t value, std::size_t width = 8) {
  const std::uint64_t swapped = __builtin_bswap64(value);
  out.append(std::string_view(reinterpret_cast<const char*>(&swapped) + (8 - width), width));
}

inline std::uint64_t load_big_endian(const char* bytes, std::size_t width = 8) {
  std::uint64_t swapped = 0;
  std::memcpy(reinterpret_cast<char*>(&swapped) + (8 - width), bytes, width);
  return __builtin_bswap64(swapped);
}

}  // namespace spillway
