#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>

#include "keyspace/unit.h"
#include "storage/sort/external_sorter.h"
#include "values/node.h"

namespace spillway {

// Sorts any number of records by key, as unsigned bytes, within a command's share of memory.
// Records with equal keys keep the order in which they came.
class Sorter {
 public:
  explicit Sorter(Unit& unit);

  // If the disk has no room, records stay in free memory, or in any once the unit cannot fail.
  void add(const Record& record);
  std::uint64_t size() const { return size_; }
  // In rising order, until `visit` returns false. Call it once, after the last `add`.
  void visit_sorted(absl::FunctionRef<bool(const Record&)> visit);

 private:
  void write_batch();

  Unit& unit_;
  ExternalSorter records_;
  std::size_t batch_bytes_max_;
  std::uint64_t size_ = 0;
};

}  // namespace spillway
