#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/clock.h"

namespace spillway {

// The numbers are stored on disk.
enum class ValueType : std::uint8_t { kString, kHash, kList, kSet, kZset, kStream };

// Each is both TYPE's reply and the name of a column family.
constexpr std::array<std::string_view, 6> kTypeNames = {"string", "hash", "list",
                                                        "set",    "zset", "stream"};
constexpr std::size_t kTypeCount = kTypeNames.size();

constexpr std::string_view type_name(ValueType type) {
  return kTypeNames[static_cast<std::size_t>(type)];
}

// What a key's name leads to, in memory and on disk alike. It does not own its bytes.
struct Head {
  ValueType type = ValueType::kString;
  Expiry expiry;
  // Changed in place since it was last assigned, which OBJECT ENCODING reports as "raw".
  bool spliced = false;
  std::string_view bytes;
};

}  // namespace spillway
