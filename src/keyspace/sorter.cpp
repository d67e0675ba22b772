#include "keyspace/sorter.h"

#include <limits>

namespace spillway {

Sorter::Sorter(Unit& unit)
    : unit_(unit),
      records_(unit.pages().store().files(), unit.pages().store().path()),
      batch_bytes_max_(unit.scratch_bytes() / 2) {}

void Sorter::add(const Record& record) {
  if (records_.batch_bytes() > batch_bytes_max_) write_batch();
  records_.add(record.key, record.value);
  ++size_;
}

void Sorter::visit_sorted(absl::FunctionRef<bool(const Record&)> visit) {
  records_.visit_sorted([&](const FramedRecord& record) {
    return visit({record.key(), record.value()});
  });
}

void Sorter::write_batch() {
  unit_.end_rehearsal();
  std::uint64_t& spare_bytes = unit_.databases_.ledger().spare_disk_bytes;
  try {
    if (records_.batch_bytes() > spare_bytes) {
      throw StorageError("the disk is short of room for a sort that does not fit in memory");
    }
    spare_bytes -= records_.batch_bytes();
    records_.write_batch();
  } catch (const StorageError&) {
    Databases& databases = unit_.databases_;
    if (databases.ledger().resident_bytes + 4 * batch_bytes_max_ < databases.resident_limit()) {
      batch_bytes_max_ *= 2;
      return;
    }
    if (unit_.edits() == 0) throw;
    batch_bytes_max_ = std::numeric_limits<std::size_t>::max();
  }
}

}  // namespace spillway
