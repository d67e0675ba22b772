#include "storage/store/head_batch.h"

namespace spillway {

void HeadBatch::read(HeadCursor& cursor, std::size_t bytes_max, std::size_t items_max) {
  items_.clear();
  sizes_.clear();
  bytes_.clear();
  for (; cursor.valid() && items_.size() < items_max && bytes_.size() < bytes_max; cursor.next()) {
    const Head& head = items_.emplace_back(Item{.head = cursor.head()}).head;
    sizes_.push_back({cursor.key().name.size(), head.bytes.size()});
    bytes_.append(cursor.key().name);
    bytes_.append(head.bytes);
  }
  // Only now do the bytes stay in place.
  const char* next = bytes_.data();
  for (std::size_t index = 0; index < items_.size(); ++index) {
    const auto [name, value] = sizes_[index];
    items_[index].name = {next, name};
    items_[index].head.bytes = {next + name, value};
    next += name + value;
  }
}

}  // namespace spillway
