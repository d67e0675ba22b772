#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "storage/file/file_system.h"
#include "storage/sort/record_batch.h"

namespace spillway {

// Sorted records, in blocks of a RunFile or in memory.
struct SortedRun {
  // A block at which reading can start, and the prefix of its first key.
  struct Mark {
    std::uint64_t prefix = 0;
    std::uint64_t offset = 0;
  };

  static SortedRun in_memory(RecordBatch& batch);
  std::uint64_t bytes() const { return marks.empty() ? frames.size() : end - marks.front().offset; }

  // About equally far apart. The first is the run's start.
  std::vector<Mark> marks;
  std::uint64_t end = 0;
  ByteBuffer frames;
};

// A file without a name that holds runs. Failures throw StorageError.
class RunFile {
 public:
  RunFile(FileSystem& files, const std::string& directory, std::size_t block_bytes)
      : directory_(directory),
        block_bytes_(block_bytes),
        file_(files.open(directory, OpenMode::kAnonymous)) {}

  // `visit_sorted` gives about `bytes` of records, and at least one. One thread at a time may call.
  SortedRun write(std::uint64_t bytes, absl::FunctionRef<void(VisitRecord)> visit_sorted);

 private:
  friend class RunReader;

  const std::string directory_;
  const std::size_t block_bytes_;
  const std::unique_ptr<File> file_;
  std::uint64_t size_ = 0;
};

// Walks a run, and holds one of its blocks. Failures throw StorageError.
class RunReader {
 public:
  // From the first record whose prefix is not less. A run in memory needs no file.
  RunReader(const RunFile* file, const SortedRun& run, std::uint64_t first_prefix);

  bool valid() const { return !frames_.empty(); }
  FramedRecord record() const { return FramedRecord(frames_.data()); }
  void next() {
    frames_.remove_prefix(record().frame().size());
    if (frames_.empty()) read_block();
  }

 private:
  void read_block();
  void read(std::uint64_t bytes);

  const RunFile* file_;
  std::uint64_t offset_ = 0;
  std::uint64_t end_;
  // Ends with the header of the next block, if there is one.
  ByteBuffer buffer_;
  std::string_view frames_;
};

}  // namespace spillway
