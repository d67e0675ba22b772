#include "engine/check/tree_check.h"

#include <fmt/core.h>

#include <optional>
#include <string>

#include "spillway/hash.h"
#include "values/encoding.h"
#include "values/node.h"

namespace spillway {
namespace {

// Node trusts its bytes, so they are held against docs/value-format.md first.
bool is_well_formed(std::string_view bytes) {
  constexpr unsigned kLevelMask = 31;
  constexpr unsigned kOnlyKeysOrValues = 32 | 64;
  constexpr unsigned kWideOffsets = 128;
  if (bytes.size() < Node::header_bytes(0)) return false;
  const unsigned flags = load<std::uint8_t>(bytes.data());
  const std::size_t stride = load<std::uint8_t>(bytes.data() + 1);
  const std::size_t count = load<std::uint16_t>(bytes.data() + 2);
  const std::size_t table = Node::header_bytes(flags & kLevelMask);
  const std::size_t width = stride != 0 ? 0 : (flags & kWideOffsets) != 0 ? 8 : 2;
  if (count == 0 || bytes.size() < table + count * width) return false;
  const std::string_view data = bytes.substr(table + count * width);
  if (stride != 0 && data.size() != count * stride) return false;

  const auto start_of = [&](std::size_t index) -> std::uint64_t {
    if (index == count) return data.size();
    if (stride != 0) return index * stride;
    const char* const offset = bytes.data() + table + index * width;
    return width == 8 ? load<std::uint64_t>(offset) : load<std::uint16_t>(offset);
  };
  if (start_of(0) != 0) return false;
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint64_t start = start_of(index);
    const std::uint64_t end = start_of(index + 1);
    if (start > end || end > data.size()) return false;
    if ((flags & kOnlyKeysOrValues) != 0) continue;
    std::string_view record = data.substr(start, end - start);
    std::uint64_t key_bytes = 0;
    for (unsigned shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      if (record.empty() || shift > 56) return false;
      byte = load<std::uint8_t>(record.data());
      record.remove_prefix(1);
      key_bytes |= std::uint64_t{byte & 0x7fU} << shift;
    }
    if (key_bytes > record.size()) return false;
  }
  return true;
}

bool is_used_by_key(ValueType type, std::string_view metadata) {
  const auto encoding = metadata.empty() ? Encoding::kListpack : load<Encoding>(metadata.data());
  if (type == ValueType::kHash || type == ValueType::kSet) {
    return encoding != Encoding::kListpack && encoding != Encoding::kListpackEx;
  }
  return type != ValueType::kList;
}

// Sums of these are equal only for the same pages, each as often, bar a chance of 2^-64.
std::uint64_t fingerprint(PageNumber page) {
  return hash_bytes({reinterpret_cast<const char*>(&page), sizeof page}, 0);
}

class TreeCheck {
 public:
  TreeCheck(const Store& store, const Head& head) : store_(store), head_(head) {}

  TreeSize run(const Snapshot& snapshot) {
    const std::size_t root_offset =
        head_.bytes.empty() ? 0 : 1 + std::size_t{load<std::uint8_t>(head_.bytes.data())};
    if (root_offset > head_.bytes.size()) throw ValueFault("its metadata is cut short");
    by_key_ =
        is_used_by_key(head_.type, root_offset == 0 ? "" : head_.bytes.substr(1, root_offset - 1));
    if (root_offset < head_.bytes.size()) {
      walk(head_.bytes.substr(root_offset), 0, std::nullopt);
    } else if (head_.type >= ValueType::kHash && head_.type <= ValueType::kZset) {
      throw ValueFault("it is empty");
    }
    if (head_.pages) match_stored_pages(snapshot);
    return size_;
  }

 private:
  // Returns the records in the leaves below. The root is page 0.
  std::uint64_t walk(std::string_view bytes, PageNumber page, std::optional<unsigned> level) {
    if (!is_well_formed(bytes)) fail(page, "is malformed");
    const Node node(bytes);
    if (level && node.level() != *level) fail(page, "is at the wrong level");
    std::uint64_t total = 0;
    for (std::size_t index = 0; index < node.count(); ++index) {
      const Record record = node.record(index);
      if (by_key_ && (node.level() == 0 || index > 0)) pass(record.key, node.level() == 0, page);
      total += node.level() == 0 ? 1 : descend(record.value, page, node.level() - 1);
    }
    if (total != node.total()) fail(page, "has the wrong total");
    return total;
  }

  std::uint64_t descend(std::string_view value, PageNumber parent, unsigned level) {
    if (value.size() != sizeof(PageLink)) fail(parent, "has a malformed link");
    const auto link = load<PageLink>(value.data());
    if (link.page == 0 || link.page > head_.pages.last)
      fail(parent, "links to a page that was never given out");
    if (++size_.pages > head_.pages.last) fail(link.page, "is reached twice");
    std::optional<std::string> bytes;
    const PageId id{head_.pages.object, link.page, head_.type};
    store_.read_pages({&id, 1}, [&](std::size_t, std::string_view found) { bytes = found; });
    if (!bytes) fail(link.page, "is missing");
    size_.page_bytes += bytes->size();
    reached_ += fingerprint(link.page);
    if (walk(*bytes, link.page, level) != link.count)
      fail(parent, "has the wrong count for a link");
    return link.count;
  }

  // In the order of the walk each key is above the one before, but may equal an inner node's.
  void pass(std::string_view key, bool in_leaf, PageNumber page) {
    if (last_key_in_leaf_ ? key <= last_key_ : key < last_key_) fail(page, "has keys out of order");
    last_key_ = key;
    last_key_in_leaf_ = in_leaf;
  }

  void match_stored_pages(const Snapshot& snapshot) const {
    std::uint64_t stored = 0;
    std::uint64_t count = 0;
    for (PageCursor pages(snapshot, {.object = head_.pages.object, .type = head_.type},
                          Walk::kShort);
         pages.valid() && pages.page().object == head_.pages.object; pages.next()) {
      stored += fingerprint(pages.page().number);
      ++count;
    }
    if (stored == reached_) return;
    throw ValueFault(fmt::format("its {} links do not reach each of the {} pages of object {} once",
                                 size_.pages, count, head_.pages.object));
  }

  [[noreturn]] void fail(PageNumber page, std::string_view what) const {
    throw ValueFault(page == 0
                         ? fmt::format("its root {}", what)
                         : fmt::format("page {} of object {} {}", page, head_.pages.object, what));
  }

  const Store& store_;
  const Head& head_;
  bool by_key_ = false;
  std::string last_key_;
  bool last_key_in_leaf_ = false;
  TreeSize size_;
  std::uint64_t reached_ = 0;
};

}  // namespace

TreeSize check_tree(const Store& store, const Snapshot& snapshot, const Head& head) {
  return TreeCheck(store, head).run(snapshot);
}

}  // namespace spillway
