#include "storage/store/position.h"

#include <array>

#include "spillway/hash.h"

namespace spillway {
namespace {

// CRC-16/XMODEM, a byte at a time.
constexpr std::array<std::uint16_t, 256> kCrcTable = [] {
  std::array<std::uint16_t, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    unsigned crc = byte << 8;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ ((crc & 0x8000) != 0 ? 0x1021 : 0);
    table[byte] = static_cast<std::uint16_t>(crc);
  }
  return table;
}();

// What stands between the first "{" and the next "}", if that is anything; else the whole name.
std::string_view hash_tag(std::string_view name) {
  const std::size_t open = name.find('{');
  if (open == std::string_view::npos) return name;
  const std::size_t close = name.find('}', open);
  if (close == std::string_view::npos || close == open + 1) return name;
  return name.substr(open + 1, close - open - 1);
}

std::uint64_t cluster_slot(std::string_view name) {
  std::uint16_t crc = 0;
  for (const char c : hash_tag(name)) {
    crc =
        static_cast<std::uint16_t>(crc << 8) ^ kCrcTable[(crc >> 8) ^ static_cast<std::uint8_t>(c)];
  }
  return crc % 16384;
}

}  // namespace

Position position_of(std::string_view name, std::uint64_t seed) {
  return cluster_slot(name) << kPositionHashBits |
         hash_bytes(name, seed) >> (64 - kPositionHashBits);
}

}  // namespace spillway
