#pragma once

#include <rocksdb/file_system.h>

#include <memory>

#include "storage/file/file_system.h"

namespace spillway {

// Lets RocksDB do its file access through ours, which must outlive it.
std::shared_ptr<rocksdb::FileSystem> adapt_for_rocksdb(FileSystem& files);

}  // namespace spillway
