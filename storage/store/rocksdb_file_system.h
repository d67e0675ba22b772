#pragma once

#include <rocksdb/file_system.h>

#include <memory>

#include "storage/file/file_system.h"

namespace spillway {

// Lets RocksDB do its file access through ours, which must outlive it.
std::shared_ptr<rocksdb::FileSystem> adapt_for_rocksdb(FileSystem& files);

// While one lives, this thread's reads of tables fail instead of waiting for the disk, which starts
// on them all the same. So one thread can have many reads under way, and then repeat them.
class ImpatientReads {
 public:
  ImpatientReads();
  ImpatientReads(const ImpatientReads&) = delete;
  ImpatientReads& operator=(const ImpatientReads&) = delete;
  ~ImpatientReads();
};

}  // namespace spillway
