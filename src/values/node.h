#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "spillway/endian.h"
#include "spillway/value.h"

namespace spillway {

struct Record {
  std::string_view key;
  std::string_view value;
};

// The value of an inner node's record. Its key is at most the least key below it, and above every
// key further left; the first record's key means nothing.
struct PageLink {
  PageNumber page = 0;
  // The records in the leaves below.
  std::uint64_t count = 0;
};

// Reads the packed bytes of a tree's node, which it does not own. See docs/disk-format.md.
class Node {
 public:
  // An empty leaf.
  Node() = default;
  explicit Node(std::string_view bytes) {
    if (bytes.empty()) return;
    begin_ = bytes.data();
    end_ = begin_ + bytes.size();
    flags_ = load<std::uint8_t>(begin_);
    stride_ = load<std::uint8_t>(begin_ + 1);
    count_ = load<std::uint16_t>(begin_ + 2);
    table_ = begin_ + header_bytes(level());
    data_ = table_ + count_ * offset_bytes();
  }

  // `records` must not be empty.
  static std::string encode(unsigned level, std::span<const Record> records);
  // No less than what a record adds to a node's size, unless the node is past 64 KiB.
  static std::size_t cost(const Record& record) {
    return 2 + varint_bytes(record.key.size()) + record.key.size() + record.value.size();
  }
  static constexpr std::size_t header_bytes(unsigned level) { return level == 0 ? 4 : 12; }

  std::string_view bytes() const { return {begin_, end_}; }
  // Leaves are at level 0.
  unsigned level() const { return flags_ & kLevelMask; }
  std::size_t count() const { return count_; }
  // The records in it, or in the leaves below.
  std::uint64_t total() const { return level() == 0 ? count_ : load<std::uint64_t>(begin_ + 4); }

  Record record(std::size_t index) const {
    const char* start = data_ + offset(index);
    const char* const stop = data_ + end_offset(index);
    if ((flags_ & kValuesOnly) != 0) return {{}, {start, stop}};
    if ((flags_ & kKeysOnly) != 0) return {{start, stop}, {}};
    const std::size_t key_size = read_varint(start);
    return {{start, key_size}, {start + key_size, stop}};
  }
  const char* start_of(std::size_t index) const { return data_ + offset(index); }
  PageLink link(std::size_t index) const {
    return load<PageLink>(data_ + end_offset(index) - sizeof(PageLink));
  }

  // The first eight bytes of a node's keys, as numbers, lie between these.
  struct KeySpan {
    std::uint64_t low = 0;
    std::uint64_t high = std::numeric_limits<std::uint64_t>::max();
  };
  // That of an inner node's child.
  KeySpan span_of(std::size_t index, KeySpan own) const;

  // From the first record up to, but without, the end.
  struct Window {
    std::size_t first = 0;
    std::size_t end = 0;
  };
  // Starts to load the records of a leaf among which `key` falls if its keys are evenly spread.
  Window prefetch_near(std::string_view key, KeySpan span) const;
  // The first record of a leaf whose key is not less than `key`.
  std::size_t lower_bound(std::string_view key) const;
  std::size_t lower_bound(std::string_view key, Window likely) const;
  // The record of an inner node under which `key` belongs.
  std::size_t child_for(std::string_view key) const;

  // Some of a node's records, and what replaces them.
  struct Splice {
    std::size_t first = 0;
    std::size_t removed = 0;
    std::span<const Record> added;
  };
  // Its size afterwards, or nothing if the records do not suit the way that it is packed.
  std::optional<std::size_t> size_after(const Splice& splice) const;
  // `bytes` start with a node of `size`, and have room for its `size_after`. Leaves the total.
  static void apply(char* bytes, std::size_t size, const Splice& splice);
  // Both are for an inner node.
  static void add_to_total(char* bytes, std::int64_t change);
  static void add_to_link(std::span<char> bytes, std::size_t index, std::int64_t change);

 private:
  static constexpr std::uint8_t kLevelMask = 0x1f;
  static constexpr std::uint8_t kKeysOnly = 0x20;
  static constexpr std::uint8_t kValuesOnly = 0x40;
  static constexpr std::uint8_t kWideOffsets = 0x80;

  static std::size_t varint_bytes(std::size_t number) {
    std::size_t bytes = 1;
    for (; number >= 0x80; number >>= 7) ++bytes;
    return bytes;
  }
  static std::size_t read_varint(const char*& next) {
    std::size_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = load<std::uint8_t>(next++);
      number |= std::size_t{byte & 0x7fU} << shift;
      if (byte < 0x80) [[likely]] {
        return number;
      }
    }
  }
  static std::size_t packed_bytes(std::uint8_t flags, const Record& record);
  static char* pack(std::uint8_t flags, const Record& record, char* out);

  std::size_t offset_bytes() const {
    if (stride_ != 0) return 0;
    return (flags_ & kWideOffsets) != 0 ? 8 : 2;
  }
  std::size_t offset(std::size_t index) const {
    if (stride_ != 0) return index * stride_;
    if ((flags_ & kWideOffsets) != 0) [[unlikely]] {
      return load<std::uint64_t>(table_ + 8 * index);
    }
    return load<std::uint16_t>(table_ + 2 * index);
  }
  std::size_t end_offset(std::size_t index) const { return boundary(index + 1); }
  std::size_t boundary(std::size_t index) const {
    return index < count_ ? offset(index) : static_cast<std::size_t>(end_ - data_);
  }
  // In an inner node, equal keys count too.
  template <bool kInner>
  std::size_t count_below(Window window, std::string_view key) const;

  const char* begin_ = nullptr;
  const char* table_ = nullptr;
  const char* data_ = nullptr;
  const char* end_ = nullptr;
  std::uint32_t count_ = 0;
  std::uint8_t flags_ = 0;
  // The size of each record if they are all alike, which spares the table of offsets. Or else 0.
  std::uint8_t stride_ = 0;
};

}  // namespace spillway
