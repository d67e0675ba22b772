#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "storage/aof/aof_directory.h"
#include "storage/file/file_system.h"
#include "storage/store/store.h"

namespace spillway {

// The server's `dir`, locked, with a store and a log that are known to belong together. An empty
// directory gets new ones. Anything else throws StorageError, and no data is touched.
class DataDirectory {
 public:
  DataDirectory(FileSystem& files, const std::string& path, std::size_t cache_bytes);

  AofDirectory& aof() { return aof_; }
  Store& store() { return *store_; }
  // The store's when it was opened.
  const StoreState& opening_state() const { return state_; }

 private:
  const std::unique_ptr<File> lock_;
  AofDirectory aof_;
  std::unique_ptr<Store> store_;
  StoreState state_;
};

// Deletes the pages that were written ahead of a checkpoint that never came.
void drop_early_pages(Store& store, const StoreState& state);

}  // namespace spillway
