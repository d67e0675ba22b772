#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "spillway/endian.h"
#include "spillway/error.h"
#include "spillway/value.h"
#include "storage/store/store.h"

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
constexpr std::uint8_t kHasPartExpiry = 4;
constexpr std::uint8_t kHasPages = 8;
constexpr std::uint8_t kChunked = 16;
// Added to the type in an expiry record whose head is not `simple`.
constexpr std::uint8_t kNeedsHead = 0x80;

// Pages, in their type's family, and the keyspaces that own them, in the system family.
constexpr char kPageTag = 'p';
constexpr char kOwnerTag = 'o';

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
  append_little_endian(out, static_cast<std::uint8_t>(
                                (head.expiry ? kHasExpiry : 0) | (head.spliced ? kSpliced : 0) |
                                (head.part_expiry ? kHasPartExpiry : 0) |
                                (head.pages ? kHasPages : 0) | (head.chunked ? kChunked : 0)));
  if (head.expiry) append_little_endian(out, *head.expiry);
  if (head.part_expiry) append_little_endian(out, *head.part_expiry);
  if (head.pages) append_little_endian(out, head.pages);
  out.append(head.bytes);
}

template <typename T>
T take(std::string_view& value) {
  if (value.size() < sizeof(T)) throw StorageError("a stored value is malformed");
  const T field = load<T>(value.data());
  value.remove_prefix(sizeof(T));
  return field;
}

inline Head parse_head(ValueType type, std::string_view value) {
  const auto flags = take<std::uint8_t>(value);
  Head head{.type = type, .spliced = (flags & kSpliced) != 0, .chunked = (flags & kChunked) != 0};
  if ((flags & kHasExpiry) != 0) head.expiry = take<UnixMillis>(value);
  if ((flags & kHasPartExpiry) != 0) head.part_expiry = take<UnixMillis>(value);
  if ((flags & kHasPages) != 0) head.pages = take<PageSet>(value);
  head.bytes = value;
  return head;
}

inline void append_object_prefix(ByteBuffer& out, char tag, ObjectId object) {
  append_little_endian(out, tag);
  append_big_endian(out, object);
}

inline void append_page_key(ByteBuffer& out, const PageId& page) {
  append_object_prefix(out, kPageTag, page.object);
  append_big_endian(out, page.number);
}

inline PageId parse_page_key(ValueType type, std::string_view key) {
  if (key.size() != kPrefixBytes + 8) throw StorageError("a stored page's key is malformed");
  return {load_big_endian(key.data() + 1), load_big_endian(key.data() + kPrefixBytes), type};
}

inline void append_due(ByteBuffer& out, UnixMillis due) {
  append_big_endian(out, static_cast<std::uint64_t>(to_unix_ms(due)) ^ kSignBit);
}

inline UnixMillis load_due(const char* bytes) {
  return from_unix_ms(static_cast<std::int64_t>(load_big_endian(bytes) ^ kSignBit));
}

inline void append_expiry_key(ByteBuffer& out, KeyspaceId keyspace, UnixMillis due,
                              std::string_view name) {
  append_keyspace_prefix(out, keyspace);
  append_due(out, due);
  out.append(name);
}

inline ExpiryRecord parse_expiry(std::string_view key, std::string_view value) {
  const auto flags = take<std::uint8_t>(value);
  const std::size_t type = flags & ~std::size_t{kNeedsHead};
  if (key.size() < kPrefixBytes + 8 || type >= kTypeCount) {
    throw StorageError("a stored expiry is malformed");
  }
  return {load_due(key.data() + kPrefixBytes), key.substr(kPrefixBytes + 8),
          static_cast<ValueType>(type), (flags & kNeedsHead) == 0};
}

}  // namespace spillway::records
