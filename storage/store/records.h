#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "spillway/endian.h"
#include "spillway/error.h"
#include "spillway/value.h"
#include "storage/store/position.h"

// The keys and values of RocksDB's records. See docs/disk-format.md.
namespace spillway::records {

// Heads and expiry records start with this and their keyspace id.
constexpr char kKeyspaceTag = 'k';
constexpr std::size_t kPrefixBytes = 9;
constexpr std::size_t kPositionBytes = 6;
// Flipping the sign bit makes times before 1970 sort first.
constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

constexpr std::uint8_t kHasExpiry = 1;
constexpr std::uint8_t kSpliced = 2;

inline void append_keyspace_prefix(ByteBuffer& out, KeyspaceId keyspace) {
  append_little_endian(out, kKeyspaceTag);
  append_big_endian(out, keyspace);
}

inline void append_head_key(ByteBuffer& out, KeyspaceId keyspace, const PlacedName& key) {
  append_keyspace_prefix(out, keyspace);
  append_big_endian(out, key.position, kPositionBytes);
  out.append(key.name);
}

inline PlacedName parse_head_key(std::string_view key) {
  if (key.size() < kPrefixBytes + kPositionBytes) throw StorageError("a stored key is malformed");
  return {load_big_endian(key.data() + kPrefixBytes, kPositionBytes),
          key.substr(kPrefixBytes + kPositionBytes)};
}

inline void append_head(ByteBuffer& out, const Head& head) {
  append_little_endian(out, static_cast<std::uint8_t>((head.expiry ? kHasExpiry : 0) |
                                                      (head.spliced ? kSpliced : 0)));
  if (head.expiry) append_little_endian(out, to_unix_ms(*head.expiry));
  out.append(head.bytes);
}

inline Head parse_head(ValueType type, std::string_view value) {
  const auto flags = value.empty() ? std::uint8_t{0} : load<std::uint8_t>(value.data());
  const std::size_t fixed_bytes = (flags & kHasExpiry) != 0 ? 9 : 1;
  if (value.size() < fixed_bytes) throw StorageError("a stored value is malformed");
  Head head{.type = type, .spliced = (flags & kSpliced) != 0, .bytes = value.substr(fixed_bytes)};
  if ((flags & kHasExpiry) != 0) head.expiry = from_unix_ms(load<std::int64_t>(value.data() + 1));
  return head;
}

inline void append_expiry_key(ByteBuffer& out, KeyspaceId keyspace, UnixMillis due,
                              std::string_view name) {
  append_keyspace_prefix(out, keyspace);
  append_big_endian(out, static_cast<std::uint64_t>(to_unix_ms(due)) ^ kSignBit);
  out.append(name);
}

// Returns the key's name, and the type and expiry of its head.
inline std::pair<std::string_view, Head> parse_expiry(std::string_view key,
                                                      std::string_view value) {
  if (key.size() < kPrefixBytes + 8 || value.size() != 1 ||
      load<std::uint8_t>(value.data()) >= kTypeCount) {
    throw StorageError("a stored expiry is malformed");
  }
  const auto due = static_cast<std::int64_t>(load_big_endian(key.data() + kPrefixBytes) ^ kSignBit);
  return {key.substr(kPrefixBytes + 8),
          Head{.type = load<ValueType>(value.data()), .expiry = from_unix_ms(due)}};
}

}  // namespace spillway::records
