#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "storage/aof/aof_reader.h"

namespace spillway::tool {

// Cuts the last file of a log at its fault. It keeps Spillway's servers out while it exists, so
// make it before reading the log. Failures and refusals throw StorageError.
class AofRepair {
 public:
  struct Cut {
    std::uint64_t bytes = 0;
    std::string kept_in;
  };

  explicit AofRepair(const AofLayout& layout);

  // `torn_commit` says that the fault is an unfinished commit of Spillway's, which a start would
  // cut as well. What is cut is durable in a new file before the log is touched.
  Cut cut(const AofFault& fault, bool torn_commit, bool may_discard_acknowledged) const;

 private:
  void refuse_if_store_is_ahead(std::uint64_t offset) const;

  const AofFile file_;
  const std::string folder_;
  const std::string data_directory_;
  const std::unique_ptr<File> lock_;
};

}  // namespace spillway::tool
