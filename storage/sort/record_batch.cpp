#include "storage/sort/record_batch.h"

#include <algorithm>
#include <tuple>

#include "spillway/prefetch.h"

namespace spillway {

void RecordBatch::add(std::string_view key, std::string_view value) {
  const std::size_t offset = frames_.size();
  append_little_endian(frames_, FramedRecord::Sizes{static_cast<std::uint32_t>(key.size()),
                                                    static_cast<std::uint32_t>(value.size())});
  frames_.append(key);
  frames_.append(value);
  items_.push_back({record_of({.offset = offset}).prefix(), offset});
}

void RecordBatch::visit_sorted(VisitRecord visit) {
  constexpr std::size_t kLookAhead = 8;
  std::ranges::sort(items_, [&](const Item& left, const Item& right) {
    if (left.prefix != right.prefix) return left.prefix < right.prefix;
    return std::tuple(record_of(left).key(), left.offset) <
           std::tuple(record_of(right).key(), right.offset);
  });
  for (std::size_t i = 0; i < items_.size(); ++i) {
    if (i + kLookAhead < items_.size()) {
      const char* const ahead = frames_.data() + items_[i + kLookAhead].offset;
      prefetch(ahead);
      prefetch(ahead + 64);
    }
    if (!visit(record_of(items_[i]))) return;
  }
}

void RecordBatch::clear() {
  frames_.clear();
  items_.clear();
}

}  // namespace spillway
