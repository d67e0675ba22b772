#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "storage/sort/external_sorter.h"
#include "storage/store/store.h"

namespace spillway {

// Fills keyspaces that the store has nothing of with any number of keys, in any order and in
// bounded memory: it sorts them on disk, and writes each to the store once. One thread at a time
// may call it. Failures throw StorageError.
class BulkWriter {
 public:
  struct Repeat {
    KeyspaceId keyspace = 0;
    std::string name;
    std::uint64_t origin = 0;
  };

  // It holds up to four batches.
  BulkWriter(Store& store, std::size_t batch_bytes);

  // Each keyspace is above those that came before it, or one of them, and there are 65,536 at most.
  // `origin` is for the caller to know a repeat by.
  void add(KeyspaceId keyspace, const PlacedName& key, const Head& head, std::uint64_t origin);
  // Call it once. It is not whole or absent, and stops when `cancelled` is set, which a
  // failure or a key that came twice does too.
  std::optional<Repeat> write(std::atomic<bool>& cancelled);

 private:
  class Output;

  std::optional<Repeat> write_heads(ExternalSorter::Range range, Output& output) const;
  void write_expiries(ExternalSorter::Range range, Output& output) const;
  void take(ExternalSorter& sorter);

  Store& store_;
  const std::size_t batch_bytes_;
  // A sort's keys start with an index into these, which leaves their prefixes room for more.
  std::vector<KeyspaceId> keyspaces_;
  ExternalSorter heads_;
  ExternalSorter expiries_;
  // The next record is built in these two.
  ByteBuffer key_;
  ByteBuffer value_;
};

}  // namespace spillway
