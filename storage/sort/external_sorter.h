#pragma once

#include <cstddef>
#include <cstdint>
#include <future>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "storage/sort/run_file.h"

namespace spillway {

// Sorts any number of records by key, as unsigned bytes. Records with equal keys keep the order in
// which they came. The caller bounds its memory, which is two batches, by calling `write_batch`.
class ExternalSorter {
 public:
  // The keys whose prefixes lie between these two, both included.
  struct Range {
    std::uint64_t first = 0;
    std::uint64_t last = std::numeric_limits<std::uint64_t>::max();
  };

  // Its file goes in `directory`, which must outlive it.
  ExternalSorter(FileSystem& files, const std::string& directory)
      : files_(files), directory_(directory) {}

  void add(std::string_view key, std::string_view value) { filling_.add(key, value); }
  std::size_t batch_bytes() const { return filling_.bytes(); }
  // Has another thread sort and write what was added since the last call. It throws StorageError if
  // the last batch could not be written, which then stays in memory: nothing is lost.
  void write_batch();

  // After the last `add`, call one of these two. Merging can throw StorageError.
  void visit_sorted(VisitRecord visit);
  // Up to `count` ranges of about equal size, which any threads may visit at once.
  std::vector<Range> split(std::size_t count);
  void visit_sorted(Range range, VisitRecord visit) const { merge(runs_, range, visit); }
  // Frees its file, which takes a while if that is large.
  void clear();

 private:
  void end_runs();
  void merge_into_fewer_runs();
  void merge(std::span<const SortedRun> runs, Range range, VisitRecord visit) const;

  FileSystem& files_;
  const std::string& directory_;
  RecordBatch filling_;
  // The other thread has these four to itself while `written_` is valid.
  RecordBatch writing_;
  std::size_t block_bytes_ = 0;
  std::unique_ptr<RunFile> file_;
  std::vector<SortedRun> runs_;
  std::future<void> written_;
};

}  // namespace spillway
