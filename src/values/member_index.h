#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "values/tree.h"
#include "values/tree_key.h"

// How large hashes, sets and sorted sets order their members: by 31 bits of a hash, then by the
// member. The hash is also their SCAN cursor. It has no seed, so all collections share one order
// and can be merged; members that collide cost a tree nothing.
//
// Such a key starts with a byte below kOtherIndex, so these records come first in their tree.
namespace spillway::member_index {

constexpr std::size_t kHashBytes = 4;
// Any other index in the same tree starts its keys with this byte or a greater one.
constexpr char kOtherIndex = '\x80';

TreeKey key_of(std::string_view member);
inline std::string_view member_of(std::string_view key) { return key.substr(kHashBytes); }
inline bool owns(std::string_view key) { return load<std::uint8_t>(key.data()) < 0x80; }

// Visits about `count` members from `cursor` on, and returns the next cursor, or 0 at the end.
std::uint64_t scan(const Tree& tree, std::uint64_t cursor, std::uint64_t count,
                   absl::FunctionRef<void(std::string_view member, std::string_view value)> visit);

}  // namespace spillway::member_index
