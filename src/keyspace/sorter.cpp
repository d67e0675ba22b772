#include "keyspace/sorter.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "values/tree.h"

namespace spillway {

Sorter::Sorter(Unit& unit, ValueType type)
    : unit_(unit), type_(type), run_bytes_max_(unit.scratch_bytes()) {}

void Sorter::add(const Record& record) {
  const std::size_t bytes = record.key.size() + record.value.size();
  const bool full = bytes_.size() + bytes + items_.size() * sizeof(Item) > run_bytes_max_;
  if (full && !items_.empty()) {
    // Writing a run may spill the page that the record is in.
    const std::string key(record.key);
    const std::string value(record.value);
    write_run();
    return add({key, value});
  }
  std::array<char, 8> prefix{};
  record.key.copy(prefix.data(), prefix.size());
  items_.push_back({load_big_endian(prefix.data()), bytes_.size(),
                    static_cast<std::uint32_t>(record.key.size()),
                    static_cast<std::uint32_t>(record.value.size())});
  bytes_.append(record.key).append(record.value);
  ++size_;
}

void Sorter::visit_sorted(absl::FunctionRef<bool(const Record&)> visit) {
  if (runs_.empty()) {
    sort_items();
    for (const Item& item : items_) {
      if (!visit(record_of(item))) break;
    }
    return;
  }

  write_run();
  std::string().swap(bytes_);
  items_.shrink_to_fit();
  std::vector<Cursor> cursors;
  cursors.reserve(runs_.size());
  for (Draft& run : runs_) cursors.push_back(Tree(run).at(0));
  std::vector<std::size_t> heap(cursors.size());
  std::iota(heap.begin(), heap.end(), 0);
  const auto later = [&](std::size_t left, std::size_t right) {
    return std::tuple(cursors[left].key(), left) > std::tuple(cursors[right].key(), right);
  };
  std::ranges::make_heap(heap, later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, later);
    Cursor& least = cursors[heap.back()];
    if (!visit(least.record())) return;
    least.next();
    least.valid() ? static_cast<void>(std::ranges::push_heap(heap, later)) : heap.pop_back();
  }
}

Record Sorter::record_of(const Item& item) const {
  const char* const key = bytes_.data() + item.offset;
  return {{key, item.key_size}, {key + item.key_size, item.value_size}};
}

void Sorter::sort_items() {
  std::ranges::sort(items_, [&](const Item& left, const Item& right) {
    if (left.prefix != right.prefix) return left.prefix < right.prefix;
    return std::tuple(record_of(left).key, left.offset, left.value_size) <
           std::tuple(record_of(right).key, right.offset, right.value_size);
  });
}

void Sorter::write_run() {
  sort_items();
  Tree run(runs_.emplace_back(unit_, type_), kLargePages);
  for (const Item& item : items_) run.append(record_of(item));
  items_.clear();
  bytes_.clear();
}

}  // namespace spillway
