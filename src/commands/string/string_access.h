#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "keyspace/unit.h"

// Short cuts to a key that is missing or a string, in either of a string's forms.
namespace spillway {

std::size_t string_size(const Key& key);

// All of it in one piece: a chunked string is copied to `scratch`.
std::string_view whole_string(const Key& key, std::string& scratch);

// To parse as a number. No number is as long as a chunked string, which so reads as empty.
inline std::string_view number_text(const Key& key) {
  return key.chunked() ? std::string_view() : key.bytes();
}

struct OffsetRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  bool empty() const { return begin >= end; }
};

// Both offsets are included. A negative one counts from the end, and stops at the start.
inline OffsetRange clamp_offsets(std::int64_t first, std::int64_t last, std::size_t size) {
  const auto from_start = [total = static_cast<std::int64_t>(size)](std::int64_t offset) {
    return static_cast<std::size_t>(offset < 0 ? std::max<std::int64_t>(total + offset, 0)
                                               : offset);
  };
  return {from_start(first), std::min(from_start(last) + 1, size)};
}

// The same, but negative offsets in the wrong order select nothing, even if both are too far back.
inline OffsetRange select_offsets(std::int64_t first, std::int64_t last, std::size_t size) {
  return first < 0 && first > last ? OffsetRange() : clamp_offsets(first, last, size);
}

}  // namespace spillway
