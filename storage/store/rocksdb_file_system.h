#pragma once

#include <rocksdb/file_system.h>

#include <cstdint>
#include <memory>
#include <string>

#include "storage/file/file_system.h"

namespace spillway {

// While one lives, a read that fails on this thread halts the process.
class VitalReads {
 public:
  VitalReads();
  VitalReads(const VitalReads&) = delete;
  VitalReads& operator=(const VitalReads&) = delete;
  ~VitalReads();
};

// Lets RocksDB do its file access through ours, which must outlive it. `store_path` is that of the
// database that it opens, if any.
std::shared_ptr<rocksdb::FileSystem> adapt_for_rocksdb(FileSystem& files,
                                                       std::string store_path = {});

// What a read of a table does when the kernel's cache lacks its bytes.
enum class OnMiss : std::uint8_t {
  kWait,
  // The disk starts on it all the same, so one thread can have many reads under way, and then
  // repeat them.
  kFail,
  // Waits, and has the disk read on beyond it.
  kReadOn,
};

// While one lives, it decides that for this thread.
class TableReads {
 public:
  explicit TableReads(OnMiss action);
  TableReads(const TableReads&) = delete;
  TableReads& operator=(const TableReads&) = delete;
  ~TableReads();
};

}  // namespace spillway
