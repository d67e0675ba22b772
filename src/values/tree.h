#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#include "spillway/byte_buffer.h"
#include "values/body.h"
#include "values/cursor.h"

namespace spillway {

// When a tree's nodes split. It is not stored, and may change from one edit to the next.
struct PageSizes {
  // A little under the allocator's sizes, since a page shares its block with its name.
  static constexpr std::size_t kOverhead = 32;

  std::size_t leaf_bytes = 2 * kKiB - kOverhead;
  std::size_t inner_bytes = 4 * kKiB - kOverhead;
  // Up to this, the whole tree is one leaf inside the head.
  std::size_t packed_bytes = 8 * kKiB;
};

// Where writes fall anywhere, and where they are mostly at the ends.
constexpr PageSizes kSmallPages;
constexpr PageSizes kLargePages = {.leaf_bytes = 4 * kKiB - PageSizes::kOverhead};

// A sequence of records in a counted B+tree whose root is in the value's head: while it is small,
// that is all of it. Reaching a record by rank or by key takes O(log n), in memory or on disk.
//
// Use it either by key, in the order of unsigned bytes and with no key twice, or by rank alone.
// Several indexes share one tree by giving their keys different first bytes. A leaf is packed
// tighter if its records have no keys, no values, or all one size.
//
// What is given to an edit must not view this tree. An edit spoils all of its cursors and views.
class Tree {
 public:
  explicit Tree(Body& body, PageSizes sizes = kSmallPages) : body_(&body), sizes_(sizes) {}

  Body& body() const { return *body_; }
  std::uint64_t size() const { return root().total(); }
  bool empty() const { return size() == 0; }

  // Up to 255 bytes that belong to the whole value. Those that were never set read as zeros.
  template <typename Meta>
  Meta meta() const {
    static_assert(std::has_unique_object_representations_v<Meta> && sizeof(Meta) <= 255);
    std::array<char, sizeof(Meta)> bytes{};
    const std::string_view head = body_->head().bytes;
    if (!head.empty())
      head.substr(1, Cursor::root_offset(head) - 1).copy(bytes.data(), sizeof(Meta));
    return load<Meta>(bytes.data());
  }
  template <typename Meta>
  void set_meta(const Meta& meta) {
    static_assert(std::has_unique_object_representations_v<Meta> && sizeof(Meta) <= 255);
    set_meta_bytes({reinterpret_cast<const char*>(&meta), sizeof meta});
  }

  // Not valid at `size()`, where it marks the end.
  Cursor at(std::uint64_t rank) const;
  // Not valid if the key is missing, and then it marks where the key belongs.
  Cursor find(std::string_view key) const;
  // The first record whose key is not less, and the last whose key is less.
  Cursor seek(std::string_view key) const;
  Cursor seek_before(std::string_view key) const;
  // The number of records whose keys are less.
  std::uint64_t rank_of(std::string_view key) const { return find(key).rank(); }

  // Before `place`, which in a tree used by key must come from `find`.
  void insert(const Cursor& place, const Record& record);
  // In a tree used by key, the key must stay as it is.
  void replace(const Cursor& place, const Record& record);
  void erase(const Cursor& place);
  // The record's value, to be changed in place before anything else is done with any tree.
  std::span<char> edit_value(const Cursor& place);

  // Its key, if the tree is used by key, must be above all others.
  void append(const Record& record) { insert(at(size()), record); }
  // Both tell whether the number of records changed.
  bool put(const Record& record);
  bool erase(std::string_view key);
  // Whole subtrees go without their leaves being read. The range must lie within the tree.
  void erase_range(std::uint64_t first, std::uint64_t count);
  // Leaves the metadata.
  void clear();

  // Makes `target`, which has no value yet, a copy, page by page.
  void copy_to(Body& target) const;
  // What its head and pages would take in memory, judged from a few leaves.
  std::uint64_t estimate_bytes(std::uint64_t samples) const;

 private:
  Node root() const { return Cursor::node_at(*body_, Cursor::kRoot); }
  void set_meta_bytes(std::string_view meta);

  Body* body_;
  PageSizes sizes_;
};

}  // namespace spillway
