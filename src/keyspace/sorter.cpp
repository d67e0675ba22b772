#include "keyspace/sorter.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "values/tree.h"

namespace spillway {
namespace {

std::uint64_t prefix_of(std::string_view key) {
  std::array<char, 8> prefix{};
  key.copy(prefix.data(), prefix.size());
  return load_big_endian(prefix.data());
}

}  // namespace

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
  items_.push_back({prefix_of(record.key), bytes_.size(),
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
  struct Front {
    std::uint64_t prefix;
    std::string_view key;
    std::size_t run;
  };
  const auto front_of = [&](std::size_t run) {
    const std::string_view key = cursors[run].key();
    return Front{prefix_of(key), key, run};
  };
  const auto later = [](const Front& left, const Front& right) {
    return std::tie(left.prefix, left.key, left.run) > std::tie(right.prefix, right.key, right.run);
  };
  std::vector<Front> heap;
  for (std::size_t run = 0; run < cursors.size(); ++run) heap.push_back(front_of(run));
  std::ranges::make_heap(heap, later);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, later);
    Cursor& least = cursors[heap.back().run];
    if (!visit(least.record())) return;
    least.next();
    if (least.valid()) {
      heap.back() = front_of(heap.back().run);
      std::ranges::push_heap(heap, later);
    } else {
      heap.pop_back();
    }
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
