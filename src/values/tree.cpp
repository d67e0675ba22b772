#include "values/tree.h"

#include <string>

#include "values/tree_editor.h"

namespace spillway {
namespace {

// Makes the links of a copied node lead to copies.
void copy_children(Body& source, Body& target, std::string& bytes, std::size_t node_offset) {
  const Node node(std::string_view(bytes).substr(node_offset));
  if (node.level() == 0) return;
  std::vector<PageNumber> pages;
  for (std::size_t index = 0; index < node.count(); ++index) {
    if (node.link(index).count > 1) pages.push_back(node.link(index).page);
  }
  source.read_ahead(pages);
  for (std::size_t index = 0; index < node.count(); ++index) {
    std::string child(source.page(node.link(index).page));
    copy_children(source, target, child, 0);
    store(bytes.data() + (node.record(index).value.data() - bytes.data()), target.add_page(child));
  }
}

}  // namespace

Cursor Tree::at(std::uint64_t rank) const {
  Cursor cursor(*body_, root());
  while (cursor.leaf_.level() > 0) {
    const Node& node = cursor.leaf_;
    std::size_t index = 0;
    if (std::uint64_t start = node.total(); rank < start / 2) {
      for (; rank >= node.link(index).count; ++index) rank -= node.link(index).count;
    } else {
      index = node.count();
      do {
        start -= node.link(--index).count;
      } while (start > rank);
      rank -= start;
    }
    cursor.descend(index);
  }
  cursor.index_ = rank;
  cursor.valid_ = rank < cursor.leaf_.count();
  return cursor;
}

[[gnu::flatten]] Cursor Tree::find(std::string_view key) const {
  Cursor cursor(*body_, root());
  const Node& node = cursor.leaf_;
  Node::KeySpan span;
  while (node.level() > 0) {
    const std::size_t index = node.child_for(key);
    span = node.span_of(index, span);
    cursor.descend(index);
  }
  cursor.index_ = cursor.depth_ > 0 ? node.lower_bound(key, node.prefetch_near(key, span))
                                    : node.lower_bound(key);
  cursor.valid_ = cursor.index_ < cursor.leaf_.count() && cursor.key() == key;
  return cursor;
}

Cursor Tree::seek(std::string_view key) const {
  Cursor cursor = find(key);
  cursor.valid_ = true;
  if (cursor.index_ == cursor.leaf_.count()) cursor.change_leaf(/*forward=*/true);
  return cursor;
}

Cursor Tree::seek_before(std::string_view key) const {
  Cursor cursor = find(key);
  cursor.valid_ = true;
  cursor.previous();
  return cursor;
}

void Tree::insert(const Cursor& place, const Record& record) {
  TreeEditor(place, sizes_).edit_leaf(0, {&record, 1});
}

void Tree::replace(const Cursor& place, const Record& record) {
  if (const Record old = place.record();
      old.value.size() == record.value.size() && old.key == record.key) {
    record.value.copy(edit_value(place).data(), record.value.size());
    return;
  }
  TreeEditor(place, sizes_).edit_leaf(1, {&record, 1});
}

void Tree::erase(const Cursor& place) { TreeEditor(place, sizes_).edit_leaf(1, {}); }

std::span<char> Tree::edit_value(const Cursor& place) {
  const std::string_view value = place.value();
  // An empty one may lie nowhere.
  const auto offset = value.empty() ? 0 : value.data() - place.leaf_.bytes().data();
  char* const head = body_->resize_head(body_->head().bytes.size());
  char* const leaf = place.page_ == Cursor::kRoot ? head + Cursor::root_offset(body_->head().bytes)
                                                  : body_->edit_page(place.page_).data();
  return {leaf + offset, value.size()};
}

bool Tree::put(const Record& record) {
  const Cursor place = find(record.key);
  place.valid() ? replace(place, record) : insert(place, record);
  return !place.valid();
}

bool Tree::erase(std::string_view key) {
  const Cursor place = find(key);
  if (place.valid()) erase(place);
  return place.valid();
}

void Tree::erase_range(std::uint64_t first, std::uint64_t count) {
  if (count > 0 && count == size()) return clear();
  while (count > 0) count -= TreeEditor(at(first), sizes_).erase_up_to(count);
}

void Tree::clear() {
  body_->remove_all_pages();
  if (!body_->head().bytes.empty()) body_->resize_head(Cursor::root_offset(body_->head().bytes));
}

void Tree::copy_to(Body& target) const {
  std::string head(body_->head().bytes);
  copy_children(*body_, target, head, Cursor::root_offset(head));
  head.copy(target.resize_head(head.size()), head.size());
}

std::uint64_t Tree::estimate_bytes(std::uint64_t samples) const {
  std::uint64_t bytes = body_->head().bytes.size();
  if (root().level() == 0) return bytes;
  const std::uint64_t records = size();
  samples = std::clamp<std::uint64_t>(samples, 1, records);
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    const Cursor cursor = at(records / samples * sample);
    const std::uint64_t page_bytes = cursor.leaf_.bytes().size() + PageSizes::kOverhead;
    bytes += page_bytes * records / cursor.leaf_.count() / samples;
  }
  return bytes;
}

void Tree::set_meta_bytes(std::string_view meta) {
  const std::size_t old_size = body_->head().bytes.size();
  const std::size_t old_offset = Cursor::root_offset(body_->head().bytes);
  const std::size_t offset = std::max(old_offset, 1 + meta.size());
  char* const head = body_->resize_head(old_size - old_offset + offset);
  if (offset != old_offset) std::memmove(head + offset, head + old_offset, old_size - old_offset);
  store(head, static_cast<std::uint8_t>(offset - 1));
  meta.copy(head + 1, meta.size());
}

}  // namespace spillway
