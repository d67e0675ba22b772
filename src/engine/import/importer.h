#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/import/import.h"

namespace spillway {

class Staging;
class StoreBuilder;

// What import.h offers, for a caller who must look at the directory under the same lock first.
class Importer {
 public:
  // Locks the directory. The job must outlive it.
  explicit Importer(const ImportJob& job);

  ImportReport from_rdb(const std::string& path);
  ImportReport from_aof(const AofLayout& log);
  ImportReport from_store(absl::FunctionRef<void(const std::string& store_path)> copy_store,
                          const AofLayout& log);
  ImportReport from_own_log();

 private:
  // The entries that the new store and log must take the place of, Redis's log first.
  std::vector<std::string> in_the_way(bool keeps_dump) const;
  // Ends the store, and starts its log. `has_base` says that the log's draft base is the data.
  void finish(StoreBuilder& builder, const Staging& staging, bool has_base,
              ImportReport& report) const;

  const ImportJob& job_;
  FileSystem& files_;
  const std::string& directory_;
  std::unique_ptr<File> lock_;
};

}  // namespace spillway
