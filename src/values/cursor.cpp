#include "values/cursor.h"

#include <algorithm>

namespace spillway {

std::uint64_t Cursor::rank() const {
  std::uint64_t rank = index_;
  for (std::size_t depth = 0; depth < depth_; ++depth) {
    const Node node = node_at(*body_, path_[depth].page);
    const std::size_t taken = path_[depth].index;
    if (taken <= node.count() / 2) {
      for (std::size_t index = 0; index < taken; ++index) rank += node.link(index).count;
    } else {
      rank += node.total();
      for (std::size_t index = taken; index < node.count(); ++index) rank -= node.link(index).count;
    }
  }
  return rank;
}

void Cursor::change_leaf(bool forward) {
  for (std::size_t depth = depth_; depth-- > 0;) {
    const Node node = node_at(*body_, path_[depth].page);
    if (path_[depth].index == (forward ? node.count() - 1 : 0)) continue;
    std::size_t index = forward ? path_[depth].index + 1 : path_[depth].index - 1;
    depth_ = depth;
    page_ = path_[depth].page;
    leaf_ = node;
    hold_.keep(body_->holds(), leaf_.bytes().data());
    while (leaf_.level() > 0) {
      if (leaf_.level() == 1) read_ahead(index, forward);
      descend(index);
      index = forward ? 0 : leaf_.count() - 1;
    }
    index_ = index;
    ++leaves_left_behind_;
    valid_ = true;
    return;
  }
  valid_ = false;
}

// A walk is expected to go on for as long again. A leaf of one record may be of any size.
void Cursor::read_ahead(std::size_t index, bool forward) {
  constexpr std::size_t kPagesMax = 32;
  if (leaves_left_behind_ == 0 || body_->has_in_memory(leaf_.link(index).page)) return;
  const std::size_t available = forward ? leaf_.count() - index : index + 1;
  const std::size_t wanted = std::min({leaves_left_behind_ + 1, kPagesMax, available});
  std::array<PageNumber, kPagesMax> pages{};
  std::size_t count = 0;
  for (; count < wanted; ++count) {
    const PageLink link = leaf_.link(forward ? index + count : index - count);
    if (link.count == 1) break;
    pages[count] = link.page;
  }
  if (count > 1) body_->read_ahead(std::span(pages).first(count));
}

}  // namespace spillway
