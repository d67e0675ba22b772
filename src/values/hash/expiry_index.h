#pragma once

#include <cstdint>
#include <string_view>

#include "spillway/clock.h"
#include "values/hash/stored_value.h"
#include "values/member_index.h"
#include "values/tree_key.h"

// The keys by which a "hashtable" orders its fields that expire: the time, and then the name.
namespace spillway::expiry_index {

constexpr std::string_view kPrefix(&member_index::kOtherIndex, 1);

inline TreeKey key_of(UnixMillis time, std::string_view name) {
  TreeKey key;
  key.append(kPrefix)
      .fixed(static_cast<std::uint64_t>(to_unix_ms(time)), stored_value::kTimeBytes)
      .append(name);
  return key;
}

inline UnixMillis time_in(std::string_view key) {
  key.remove_prefix(kPrefix.size());
  return from_unix_ms(
      static_cast<std::int64_t>(TreeKey::take_fixed(key, stored_value::kTimeBytes)));
}

inline std::string_view name_in(std::string_view key) {
  return key.substr(kPrefix.size() + stored_value::kTimeBytes);
}

// No expiry is later than any.
inline bool sooner(Expiry left, Expiry right) { return left && (!right || *left < *right); }

}  // namespace spillway::expiry_index
