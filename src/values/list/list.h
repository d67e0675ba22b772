#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "values/list/list_encoding.h"
#include "values/tree.h"

namespace spillway {

// A sequence of elements: a tree by rank, whose records have only values. Ranks count from the
// left. The value is deleted with its last element.
class List {
 public:
  static constexpr ValueType kType = ValueType::kList;
  enum class End : std::uint8_t { kLeft, kRight };

  // Only edits need the `limit`.
  explicit List(Body& body, ListpackLimit limit = {}) : tree_(body, kLargePages), limit_(limit) {}

  std::uint64_t size() const { return tree_.size(); }
  // The rank of the element that has `distance` others between itself and `end`.
  std::uint64_t rank_from(End end, std::uint64_t distance) const {
    return end == End::kLeft ? distance : size() - 1 - distance;
  }
  // Its `value` is the element.
  Cursor at(std::uint64_t rank) const { return tree_.at(rank); }

  // Skips elements from `end`, and calls `visit(element)` for the next `count` until it returns
  // false. They must all exist.
  template <typename Visit>
  void walk(End end, std::uint64_t skipped, std::uint64_t count, Visit visit) const {
    if (count == 0) return;
    Cursor cursor = at(rank_from(end, skipped));
    while (visit(cursor.value()) && --count > 0) {
      end == End::kLeft ? cursor.next() : cursor.previous();
    }
  }

  void push(End end, std::span<const std::string_view> elements);
  void push(End end, std::string_view element) { push(end, {&element, 1}); }
  void insert(std::uint64_t rank, std::string_view element);
  void set(std::uint64_t rank, std::string_view element);

  // `take` sees each of `count` elements, from 1 to all, before they go. It may edit other values.
  void pop(End end, std::uint64_t count, absl::FunctionRef<void(std::string_view)> take);
  // Pops an element, which must exist, and pushes it again.
  void rotate(End from, End to, absl::FunctionRef<void(std::string_view)> visit);
  // Keeps only this range, which must lie within the list.
  void trim(std::uint64_t first, std::uint64_t count);
  // Removes the copies of `element` that are nearest to `end`, and tells how many.
  std::uint64_t remove(std::string_view element, End end, std::uint64_t copies_max);

 private:
  Cursor beyond(End end) const { return at(end == End::kLeft ? 0 : size()); }
  void erase_from(End end, std::uint64_t skipped, std::uint64_t count);

  Tree tree_;
  ListpackLimit limit_;
};

}  // namespace spillway
