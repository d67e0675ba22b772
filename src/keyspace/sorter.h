#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "keyspace/draft.h"
#include "values/node.h"

namespace spillway {

// Sorts any number of records by key, as unsigned bytes, in bounded memory: what does not fit goes
// to drafts in sorted runs. Records with equal keys keep the order in which they came.
class Sorter {
 public:
  // The runs take disk in the family of `type`.
  Sorter(Unit& unit, ValueType type);

  void add(const Record& record);
  std::uint64_t size() const { return size_; }
  // In rising order, until `visit` returns false. Call it once, after the last `add`.
  void visit_sorted(absl::FunctionRef<bool(const Record&)> visit);

 private:
  struct Item {
    // The start of its key, which decides most comparisons.
    std::uint64_t prefix = 0;
    std::size_t offset = 0;
    std::uint32_t key_size = 0;
    std::uint32_t value_size = 0;
  };

  Record record_of(const Item& item) const;
  void sort_items();
  void write_run();

  Unit& unit_;
  const ValueType type_;
  const std::size_t run_bytes_max_;
  std::string bytes_;
  std::vector<Item> items_;
  std::deque<Draft> runs_;
  std::uint64_t size_ = 0;
};

}  // namespace spillway
