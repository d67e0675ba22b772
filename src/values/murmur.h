#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/endian.h"

// Austin Appleby's hashes, on which the formats of Redis and RedisBloom depend.
namespace spillway {

// Bytes too few for a word, as a little-endian one.
inline std::uint64_t partial_word(std::string_view bytes) {
  std::uint64_t word = 0;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    word |= std::uint64_t{load<std::uint8_t>(&bytes[index])} << (8 * index);
  }
  return word;
}

// MurmurHash64A.
inline std::uint64_t murmur64(std::string_view bytes, std::uint64_t seed) {
  constexpr std::uint64_t kMultiplier = 0xc6a4a7935bd1e995;
  const auto fold = [](std::uint64_t word) { return word ^ (word >> 47); };
  std::uint64_t hash = seed ^ (bytes.size() * kMultiplier);
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const std::uint64_t word = fold(load<std::uint64_t>(bytes.data()) * kMultiplier) * kMultiplier;
    hash = (hash ^ word) * kMultiplier;
  }
  if (!bytes.empty()) hash = (hash ^ partial_word(bytes)) * kMultiplier;
  return fold(fold(hash) * kMultiplier);
}

// MurmurHash2.
inline std::uint32_t murmur32(std::string_view bytes, std::uint32_t seed) {
  constexpr std::uint32_t kMultiplier = 0x5bd1e995;
  const auto fold = [](std::uint32_t word, int shift) { return word ^ (word >> shift); };
  std::uint32_t hash = seed ^ static_cast<std::uint32_t>(bytes.size());
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    const std::uint32_t word = fold(load<std::uint32_t>(bytes.data()) * kMultiplier, 24);
    hash = (hash * kMultiplier) ^ (word * kMultiplier);
  }
  if (!bytes.empty()) hash = (hash ^ static_cast<std::uint32_t>(partial_word(bytes))) * kMultiplier;
  return fold(fold(hash, 13) * kMultiplier, 15);
}

}  // namespace spillway
