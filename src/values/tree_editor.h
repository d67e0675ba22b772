#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "values/tree.h"

namespace spillway {

// Makes one change to a tree at a cursor's place, and then keeps the tree in shape: counts right,
// no node empty, none past its size unless its records force that, and sparse neighbours merged.
// Nodes are named by their depth on the cursor's path. Private to Tree and TreeAppender.
class TreeEditor {
 public:
  TreeEditor(const Cursor& place, const PageSizes& sizes)
      : place_(place), body_(*place.body_), sizes_(sizes) {}

  void edit_leaf(std::size_t removed, std::span<const Record> added);
  // Erases as many of the next `count` records as one node can, and tells how many that was.
  std::uint64_t erase_up_to(std::uint64_t count);

 private:
  struct Child {
    std::string separator;
    PageLink link;
  };
  using Children = std::vector<Child>;

  PageNumber page_at(std::size_t depth) const {
    return depth == place_.depth_ ? place_.page_ : place_.path_[depth].page;
  }
  Node node_at(std::size_t depth) const { return Cursor::node_at(body_, page_at(depth)); }
  std::size_t page_limit(unsigned level) const {
    return level == 0 ? sizes_.leaf_bytes : sizes_.inner_bytes;
  }
  std::size_t limit(std::size_t depth, unsigned level) const {
    return depth == 0 && level == 0 ? sizes_.packed_bytes : page_limit(level);
  }

  // `change` is what it does to the number of records in the tree.
  void edit(std::size_t depth, const Node& node, const Node::Splice& splice, std::int64_t change);
  void rebuild(std::size_t depth, const Node& node, const Node::Splice& splice,
               std::int64_t change);
  void add_beside(std::size_t depth, const Node& leaf, const Node::Splice& splice);
  void rebuild_root(unsigned level, std::span<const Record> records);
  // Puts `children` in the place of `removed` links of the parent, from `first` on.
  void relink(std::size_t depth, std::size_t first, std::size_t removed, const Children& children,
              std::int64_t change);
  void count_above(std::size_t depth, std::int64_t change);
  bool merge(std::size_t depth, std::size_t left_index);
  void lower_root();
  void remove_subtree(PageNumber page, unsigned level);

  // Writes records from `first` to `end` to pages of even size. The first goes to `reused`, if set.
  void write_pages(unsigned level, std::span<const Record> records, std::size_t first,
                   std::size_t end, PageNumber reused, Children& children);
  char* resize_node(PageNumber page, std::size_t size);
  void write_node(PageNumber page, std::string_view bytes);

  const Cursor& place_;
  Body& body_;
  const PageSizes& sizes_;
};

}  // namespace spillway
