#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "values/body.h"
#include "values/node.h"

namespace spillway {

// A place in a tree. It keeps its leaf in memory, so its views last until it moves or goes, and a
// walk of any length holds one page. Any change to the tree leaves it fit only to be destroyed.
class Cursor {
 public:
  // False past either end, from where it cannot move; and where `Tree::find` found nothing.
  bool valid() const { return valid_; }
  Record record() const { return leaf_.record(index_); }
  std::string_view key() const { return record().key; }
  std::string_view value() const { return record().value; }
  // The number of records before this place. Not for one before the start.
  std::uint64_t rank() const;

  void next() {
    if (++index_ >= leaf_.count()) change_leaf(/*forward=*/true);
  }
  void previous() {
    if (index_ == 0) return change_leaf(/*forward=*/false);
    --index_;
  }

  // The root follows the head's metadata, which starts with its size.
  static std::size_t root_offset(std::string_view head) {
    return head.empty() ? 0 : 1 + std::size_t{load<std::uint8_t>(head.data())};
  }

 private:
  friend class Tree;
  friend class TreeEditor;

  static constexpr PageNumber kRoot = 0;
  static constexpr std::size_t kDepthMax = 32;

  // An inner node on the way down, and which of its links was taken.
  struct Step {
    PageNumber page;
    std::size_t index;
  };

  Cursor(Body& body, Node root) : body_(&body), leaf_(root) {}

  static Node node_at(Body& body, PageNumber page) {
    if (page != kRoot) return Node(body.page(page));
    return Node(body.head().bytes.substr(root_offset(body.head().bytes)));
  }

  // While it descends, `leaf_` is the node that it has reached.
  void descend(std::size_t index) {
    path_[depth_++] = {page_, index};
    page_ = leaf_.link(index).page;
    leaf_ = Node(body_->page(page_));
    hold_.keep(body_->holds(), leaf_.bytes().data());
  }
  void change_leaf(bool forward);
  void read_ahead(std::size_t index, bool forward);

  Body* body_;
  Node leaf_;
  PageNumber page_ = kRoot;
  std::size_t index_ = 0;
  std::size_t depth_ = 0;
  std::size_t leaves_left_behind_ = 0;
  bool valid_ = false;
  PageHolds::Hold hold_;
  // Only the first `depth_` are set.
  std::array<Step, kDepthMax> path_;
};

}  // namespace spillway
