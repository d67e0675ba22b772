#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/clock.h"

namespace spillway {

// The numbers are stored on disk.
enum class ValueType : std::uint8_t {
  kString,
  kHash,
  kList,
  kSet,
  kZset,
  kStream,
  kBloom,
  kCuckoo,
  kCountMin,
  kTopK
};

// Each is the name of a column family.
constexpr std::array<std::string_view, 10> kTypeNames = {
    "string", "hash", "list", "set", "zset", "stream", "bloom", "cuckoo", "cms", "topk"};
constexpr std::size_t kTypeCount = kTypeNames.size();

// As TYPE replies, which for the last four is with RedisBloom's names.
constexpr std::string_view type_name(ValueType type) {
  constexpr std::array<std::string_view, 4> kModuleNames = {"MBbloom--", "MBbloomCF", "CMSk-TYPE",
                                                            "TopK-TYPE"};
  const auto index = static_cast<std::size_t>(type);
  return type < ValueType::kBloom
             ? kTypeNames[index]
             : kModuleNames[index - static_cast<std::size_t>(ValueType::kBloom)];
}

// Names the pages of one large value, whatever key it is under. None is ever used twice.
using ObjectId = std::uint64_t;
// From 1 on, and never used twice in one object.
using PageNumber = std::uint64_t;

struct PageSet {
  // 0 if the value has no pages.
  ObjectId object = 0;
  PageNumber last = 0;

  explicit operator bool() const { return object != 0; }
};

// What a key's name leads to, in memory and on disk alike. It does not own its bytes.
struct Head {
  ValueType type = ValueType::kString;
  // A string that was changed in place since it was last assigned: OBJECT ENCODING's "raw".
  bool spliced = false;
  // A string whose bytes are a tree of chunks, as a collection's are a tree of elements.
  bool chunked = false;
  Expiry expiry;
  // When the first of a hash's fields expires.
  Expiry part_expiry;
  PageSet pages;
  std::string_view bytes;

  // When the key next needs attention.
  Expiry due() const {
    return !part_expiry || (expiry && expiry < part_expiry) ? expiry : part_expiry;
  }
  // Whether its type and expiry are all that it takes to expire it.
  bool simple() const { return !part_expiry && !pages; }
};

}  // namespace spillway
