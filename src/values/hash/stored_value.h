#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/clock.h"
#include "spillway/endian.h"
#include "values/tree_key.h"

// How a hash's record holds a field's value and expiry. Most values stand bare, so fields that do
// not expire pay nothing for those that do. A marker and a time go before the value of a field that
// expires, and before any value that itself starts like the marker.
namespace spillway::stored_value {

// Neither UTF-8 nor MessagePack ever starts with it.
constexpr char kMarker = '\xc1';
constexpr std::size_t kTimeBytes = 6;
constexpr std::uint64_t kNever = (std::uint64_t{1} << 8 * kTimeBytes) - 1;

inline bool marked(std::string_view stored) { return stored.starts_with(kMarker); }

inline std::string_view value_of(std::string_view stored) {
  return marked(stored) ? stored.substr(1 + kTimeBytes) : stored;
}

inline Expiry expiry_of(std::string_view stored) {
  const std::uint64_t ms = marked(stored) ? load_big_endian(stored.data() + 1, kTimeBytes) : kNever;
  return ms == kNever ? Expiry() : from_unix_ms(static_cast<std::int64_t>(ms));
}

// The result views `value`, or else `buffer`, which must be empty.
inline std::string_view encode(std::string_view value, Expiry expiry, TreeKey& buffer) {
  if (!expiry && !marked(value)) return value;
  const std::uint64_t ms = expiry ? static_cast<std::uint64_t>(to_unix_ms(*expiry)) : kNever;
  return buffer.byte(kMarker).fixed(ms, kTimeBytes).append(value);
}

}  // namespace spillway::stored_value
