#include "values/tree_editor.h"

#include <algorithm>
#include <bit>

namespace spillway {
namespace {

// The shortest start of `right` that is above `left`.
std::string_view separator_between(std::string_view left, std::string_view right) {
  const auto shared = std::ranges::mismatch(left, right).in2 - right.begin();
  return right.substr(0, static_cast<std::size_t>(shared) + 1);
}

std::size_t cost_of(std::span<const Record> records) {
  std::size_t bytes = 0;
  for (const Record& record : records) bytes += Node::cost(record);
  return bytes;
}

void gather(const Node& node, std::size_t first, std::size_t end, std::vector<Record>& records) {
  for (; first < end; ++first) records.push_back(node.record(first));
}

// Inner nodes must branch, however long their separators are.
std::size_t records_min(unsigned level) { return level == 0 ? 1 : 2; }

bool fits(unsigned level, std::span<const Record> records, std::size_t limit) {
  return records.size() < 2 * records_min(level) ||
         Node::header_bytes(level) + cost_of(records) <= limit;
}

template <typename Children>
std::vector<Record> records_of(const Children& children) {
  std::vector<Record> records;
  records.reserve(children.size());
  for (const auto& child : children) {
    records.push_back(
        {child.separator, {reinterpret_cast<const char*>(&child.link), sizeof(PageLink)}});
  }
  return records;
}

}  // namespace

void TreeEditor::edit_leaf(std::size_t removed, std::span<const Record> added) {
  edit(place_.depth_, place_.leaf_, {place_.index_, removed, added},
       std::ssize(added) - static_cast<std::int64_t>(removed));
}

std::uint64_t TreeEditor::erase_up_to(std::uint64_t count) {
  std::size_t depth = place_.depth_;
  std::size_t first = place_.index_;
  Node node = place_.leaf_;
  while (depth > 0 && first == 0 && node.total() <= count) {
    node = node_at(--depth);
    first = place_.path_[depth].index;
  }

  std::uint64_t erased = 0;
  std::size_t end = first;
  if (const unsigned level = node.level(); level == 0) {
    erased = std::min<std::uint64_t>(count, node.count() - first);
    end += erased;
  } else {
    std::vector<PageNumber> pages;
    for (; end < node.count() && erased + node.link(end).count <= count; ++end) {
      erased += node.link(end).count;
      pages.push_back(node.link(end).page);
    }
    for (const PageNumber page : pages) remove_subtree(page, level - 1);
    node = node_at(depth);
  }
  edit(depth, node, {first, end - first, {}}, -static_cast<std::int64_t>(erased));
  return erased;
}

void TreeEditor::edit(std::size_t depth, const Node& node, const Node::Splice& splice,
                      std::int64_t change) {
  const PageNumber page = page_at(depth);
  const unsigned level = node.level();
  const std::size_t count = node.count() - splice.removed + splice.added.size();
  if (count == 0) {
    if (depth == 0) return Tree(body_).clear();
    body_.remove_page(page);
    return relink(depth, place_.path_[depth - 1].index, 1, {}, change);
  }

  const std::size_t old_size = node.bytes().size();
  const std::optional<std::size_t> size = node.size_after(splice);
  if (!size || *size > std::max(limit(depth, level), old_size)) {
    rebuild(depth, node, splice, change);
    return;
  }
  char* const bytes = resize_node(page, std::max(old_size, *size));
  Node::apply(bytes, old_size, splice);
  if (level > 0) Node::add_to_total(bytes, change);
  if (*size < old_size) resize_node(page, *size);
  count_above(depth, change);

  if (depth == 0) {
    if (level > 0 && count == 1) lower_root();
  } else if (*size < page_limit(level) / 2 && std::bit_width(*size) < std::bit_width(old_size)) {
    // Only each time that it halves, since the neighbours may have to be read.
    const std::size_t index = place_.path_[depth - 1].index;
    if (index == 0 || !merge(depth, index - 1)) merge(depth, index);
  }
}

void TreeEditor::rebuild(std::size_t depth, const Node& node, const Node::Splice& splice,
                         std::int64_t change) {
  const unsigned level = node.level();
  const bool at_start = splice.first == 0;
  const bool at_end = splice.first + splice.removed == node.count();
  if (depth > 0 && level == 0 && splice.removed == 0 && (at_start || at_end) &&
      node.bytes().size() + cost_of(splice.added) > page_limit(level)) {
    return add_beside(depth, node, splice);
  }

  // Writing pages may move or spill the node.
  const std::string old_bytes(node.bytes());
  const Node old(old_bytes);
  std::vector<Record> records;
  records.reserve(old.count() + splice.added.size());
  gather(old, 0, splice.first, records);
  records.insert(records.end(), splice.added.begin(), splice.added.end());
  gather(old, splice.first + splice.removed, old.count(), records);
  if (depth == 0) return rebuild_root(level, records);

  // A tree that grows at one end leaves full nodes behind it.
  std::size_t cut = records.size();
  if (level > 0 && at_start != at_end && !fits(level, records, page_limit(level))) {
    cut = at_start ? splice.added.size() : splice.first;
    cut = std::clamp<std::size_t>(cut, 2, records.size() - 2);
  }
  Children children;
  write_pages(level, records, 0, cut, page_at(depth), children);
  write_pages(level, records, cut, records.size(), Cursor::kRoot, children);
  relink(depth, place_.path_[depth - 1].index, 1, children, change);
}

// A full leaf stays as it is when records come before or after all of its own.
void TreeEditor::add_beside(std::size_t depth, const Node& leaf, const Node::Splice& splice) {
  constexpr std::size_t kShortKeyBytes = 128;
  const bool before = splice.first == 0;
  Child old{.link = {page_at(depth), leaf.count()}};
  const std::string_view edge = leaf.record(before ? 0 : leaf.count() - 1).key;
  std::string separator(before ? separator_between(splice.added.back().key, edge)
                               : separator_between(edge, splice.added.front().key));
  // The new leaf gets the whole gap, or keys that creep towards the old one would get a leaf each.
  if (!separator.empty() && edge.size() <= kShortKeyBytes) {
    separator = edge;
    if (!before) separator.push_back('\0');
  }
  Children children;
  write_pages(0, splice.added, 0, splice.added.size(), Cursor::kRoot, children);
  (before ? old : children.front()).separator = std::move(separator);
  children.insert(before ? children.end() : children.begin(), std::move(old));
  relink(depth, place_.path_[depth - 1].index, 1, children, std::ssize(splice.added));
}

void TreeEditor::rebuild_root(unsigned level, std::span<const Record> records) {
  if (fits(level, records, limit(0, level))) {
    write_node(Cursor::kRoot, Node::encode(level, records));
    if (level > 0 && records.size() == 1) lower_root();
    return;
  }
  Children children;
  write_pages(level, records, 0, records.size(), Cursor::kRoot, children);
  rebuild_root(level + 1, records_of(children));
}

void TreeEditor::relink(std::size_t depth, std::size_t first, std::size_t removed,
                        const Children& children, std::int64_t change) {
  const Node parent = node_at(depth - 1);
  const std::string separator(parent.record(first).key);
  std::vector<Record> links = records_of(children);
  if (!links.empty()) links.front().key = separator;
  edit(depth - 1, parent, {first, removed, links}, change);
}

void TreeEditor::count_above(std::size_t depth, std::int64_t change) {
  if (depth == 0) return;
  const auto count = [&](std::span<char> bytes, std::size_t index) {
    Node::add_to_total(bytes.data(), change);
    Node::add_to_link(bytes, index, change);
  };
  for (std::size_t above = 1; above < depth && change != 0; ++above) {
    count(body_.edit_page(page_at(above)), place_.path_[above].index);
  }
  const std::size_t size = body_.head().bytes.size();
  const std::size_t offset = Cursor::root_offset(body_.head().bytes);
  count({body_.resize_head(size) + offset, size - offset}, place_.path_[0].index);
}

bool TreeEditor::merge(std::size_t depth, std::size_t left_index) {
  const Node parent = node_at(depth - 1);
  if (left_index + 1 >= parent.count()) return false;
  const PageLink left = parent.link(left_index);
  const PageLink right = parent.link(left_index + 1);
  const std::string separator(parent.record(left_index + 1).key);
  const unsigned level = parent.level() - 1;
  const std::size_t bytes_max = page_limit(level) / 4 * 3;
  if (body_.page(left.page).size() + body_.page(right.page).size() > bytes_max) return false;

  const std::string left_bytes(body_.page(left.page));
  const std::string right_bytes(body_.page(right.page));
  std::vector<Record> records;
  gather(Node(left_bytes), 0, Node(left_bytes).count(), records);
  const std::size_t seam = records.size();
  gather(Node(right_bytes), 0, Node(right_bytes).count(), records);
  if (level > 0) records[seam].key = separator;
  const std::string merged = Node::encode(level, records);
  if (merged.size() > page_limit(level)) return false;

  write_node(left.page, merged);
  body_.remove_page(right.page);
  relink(depth, left_index, 2, {{.link = {left.page, left.count + right.count}}}, 0);
  return true;
}

void TreeEditor::lower_root() {
  for (Node root = node_at(0); root.level() > 0 && root.count() == 1; root = node_at(0)) {
    const PageNumber page = root.link(0).page;
    const std::string child(body_.page(page));
    Node(child).level() == 0 ? body_.remove_all_pages() : body_.remove_page(page);
    write_node(Cursor::kRoot, child);
  }
}

void TreeEditor::remove_subtree(PageNumber page, unsigned level) {
  if (level > 0) {
    const std::string bytes(body_.page(page));
    const Node node(bytes);
    for (std::size_t index = 0; index < node.count(); ++index) {
      remove_subtree(node.link(index).page, level - 1);
    }
  }
  body_.remove_page(page);
}

void TreeEditor::write_pages(unsigned level, std::span<const Record> records, std::size_t first,
                             std::size_t end, PageNumber reused, Children& children) {
  const std::size_t room = page_limit(level) - Node::header_bytes(level);
  for (std::size_t left = cost_of(records.subspan(first, end - first)); first < end;) {
    const std::size_t pages = (left + room - 1) / room;
    std::size_t stop = first;
    std::size_t bytes = 0;
    while (stop < end && (stop - first < records_min(level) || end - stop < records_min(level) ||
                          (bytes < left / pages && bytes + Node::cost(records[stop]) <= room))) {
      bytes += Node::cost(records[stop++]);
    }

    const std::string node = Node::encode(level, records.subspan(first, stop - first));
    Child& child = children.emplace_back(Child{.link = {reused, Node(node).total()}});
    if (first > 0) {
      child.separator = level > 0 ? records[first].key
                                  : separator_between(records[first - 1].key, records[first].key);
    }
    if (reused == Cursor::kRoot) {
      child.link.page = body_.add_page(node);
    } else {
      write_node(std::exchange(reused, Cursor::kRoot), node);
    }
    left -= bytes;
    first = stop;
  }
}

char* TreeEditor::resize_node(PageNumber page, std::size_t size) {
  if (page != Cursor::kRoot) return body_.resize_page(page, size);
  const std::size_t offset = Cursor::root_offset(body_.head().bytes);
  if (offset > 0) return body_.resize_head(offset + size) + offset;
  char* const head = body_.resize_head(1 + size);
  *head = 0;
  return head + 1;
}

void TreeEditor::write_node(PageNumber page, std::string_view bytes) {
  bytes.copy(resize_node(page, bytes.size()), bytes.size());
}

}  // namespace spillway
