#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "spillway/byte_buffer.h"
#include "storage/aof/annotations.h"
#include "storage/file/file_system.h"

namespace spillway {

// Appends commits to one incr file. One thread writes; one at a time, that or another, may sync.
// After a StorageError nobody knows what the file holds, and it must not be used again.
class IncrWriter {
 public:
  // Writes the header of an empty file, and syncs it.
  IncrWriter(std::unique_ptr<File> file, const IncrHeader& header, CommitNumber last_commit);

  // Each adds the trailer to `payload`, and writes both. The second counts as a sync.
  void append(CommitNumber number, UnixMillis time, ByteBuffer& payload);
  void append_durably(CommitNumber number, UnixMillis time, ByteBuffer& payload);
  void sync();
  // If the last commands are synced but no trailer says so yet, writes an empty commit that does.
  bool vouch(UnixMillis time);
  // Syncs the file, marks its end, and cuts it to length.
  void finish(UnixMillis time);

  LogPosition position() const { return {header_.sequence, size_, last_commit_}; }

 private:
  void add_trailer(CommitTrailer trailer, ByteBuffer& payload);
  void write_commit(CommitTrailer trailer, ByteBuffer& payload);
  void allocate_through(std::uint64_t end);

  std::unique_ptr<File> file_;
  IncrHeader header_;
  CommitNumber last_commit_;
  std::atomic<std::uint64_t> size_ = 0;
  std::atomic<std::uint64_t> synced_ = 0;
  std::uint64_t allocated_ = 0;
  std::uint64_t filled_ = 0;
  std::size_t typical_bytes_ = 0;
  bool small_commits_ = true;
  std::uint64_t forgotten_ = 0;
  // The end of the last commands, or 0 once a trailer has vouched for them.
  std::uint64_t unvouched_ = 0;
};

}  // namespace spillway
