#include "values/list/list_encoding.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "values/listpack_size.h"

namespace spillway {
namespace {

// What an entry of a listpack takes at least, and at most beside an element of under 16 KB.
constexpr std::uint64_t kEntryBytesMin = 2;
constexpr std::uint64_t kEntryOverheadMax = 7;

std::uint64_t entry_bytes(std::string_view element) {
  ListpackSize size;
  size.add(element);
  return size.bytes;
}

}  // namespace

ListEncoding::ListEncoding(Tree& tree, ListpackLimit limit)
    : tree_(tree),
      limit_(limit),
      saved_(tree.meta<Meta>()),
      encoding_(saved_.encoding),
      listpack_bytes_(load<std::uint32_t>(saved_.listpack_bytes.data())) {}

void ListEncoding::note_arrival(std::span<const std::string_view> elements) {
  if (encoding_ == Encoding::kListpack && !has_room_for(elements)) encoding_ = Encoding::kQuicklist;
  if (listpack_bytes_ == 0) return;
  for (const std::string_view element : elements) listpack_bytes_ += entry_bytes(element);
  // So long a list is far from the way back, and its edits are spared the sums.
  if (tree_.size() > bytes_max()) listpack_bytes_ = 0;
}

void ListEncoding::note_removal(std::string_view element, std::uint64_t copies) {
  if (listpack_bytes_ == 0) return;
  listpack_bytes_ -= std::min(listpack_bytes_, entry_bytes(element) * copies);
}

void ListEncoding::note_removal(std::uint64_t first, std::uint64_t count) {
  // A long range goes unread, and what stays is measured if need be.
  constexpr std::uint64_t kElementsReadMax = 64;
  if (count > kElementsReadMax) listpack_bytes_ = 0;
  if (listpack_bytes_ == 0 || count == 0) return;
  for (Cursor cursor = tree_.at(first);; cursor.next()) {
    note_removal(cursor.value());
    if (--count == 0) return;
  }
}

void ListEncoding::save() {
  Meta meta{encoding_, {}};
  const std::uint64_t bytes =
      std::min<std::uint64_t>(listpack_bytes_, std::numeric_limits<std::uint32_t>::max());
  store(meta.listpack_bytes.data(), static_cast<std::uint32_t>(bytes));
  if (meta != saved_) tree_.set_meta(meta);
}

void ListEncoding::save_after_removal() {
  if (encoding_ == Encoding::kQuicklist && fits_listpack_again()) encoding_ = Encoding::kListpack;
  save();
}

std::uint64_t ListEncoding::elements_max() const {
  return counts_elements() ? static_cast<std::uint64_t>(std::max(limit_.setting, 1))
                           : std::numeric_limits<std::uint64_t>::max();
}

std::uint64_t ListEncoding::bytes_max() const {
  return counts_elements() ? 8 * kKiB : 2 * kKiB << -std::max(limit_.setting, -5);
}

// Redis counts the newcomers' own bytes, without what their entries add.
bool ListEncoding::has_room_for(std::span<const std::string_view> elements) {
  if (tree_.size() + elements.size() > elements_max()) return false;
  std::uint64_t added = 0;
  for (const std::string_view element : elements) added += element.size();
  if (listpack_bytes_ == 0) {
    const Head& head = tree_.body().head();
    const std::uint64_t at_most =
        kEmptyListpackBytes + head.bytes.size() + tree_.size() * kEntryOverheadMax;
    if (!head.pages && at_most + added <= bytes_max()) return true;
    measure();
  }
  return listpack_bytes_ + added <= bytes_max();
}

// The way back is at half of the limit that the setting names.
bool ListEncoding::fits_listpack_again() {
  const std::uint64_t bytes = counts_elements() ? bytes_max() : bytes_max() / 2;
  const std::uint64_t size = tree_.size();
  if (size > elements_max() / 2 || size * kEntryBytesMin > bytes || listpack_bytes_ > bytes) {
    return false;
  }
  measure();
  return listpack_bytes_ <= bytes;
}

// It stops well past the limit, so that many removals come before it is needed again.
void ListEncoding::measure() {
  listpack_bytes_ = kEmptyListpackBytes;
  for (Cursor cursor = tree_.at(0); cursor.valid(); cursor.next()) {
    listpack_bytes_ += entry_bytes(cursor.value());
    if (listpack_bytes_ > 2 * bytes_max()) return;
  }
}

}  // namespace spillway
