#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string_view>

#include "engine/reply_queue.h"
#include "spillway/byte_buffer.h"

namespace spillway {

// The recent part of a stream of bytes: the newest in memory, the rest in files without a name.
// Places in it are counted from the start of the stream.
class Backlog {
 public:
  explicit Backlog(ReplyRoom& room) : room_(room) {}

  // Empties it. The next byte has the place `offset`.
  void reset(std::uint64_t offset);
  std::uint64_t start() const { return start_; }
  std::uint64_t end() const { return end_; }
  std::size_t memory_bytes() const { return (chunks_.size() - filed_chunks_) * kChunkBytes; }

  void append(std::string_view bytes);
  // Adds some of the bytes between two places to `out`, and tells how many. Throws StorageError.
  std::size_t read(std::uint64_t from, std::uint64_t until, ByteBuffer& out) const;
  // Lets go of what lies well before `kept_from`, and moves what memory has no room for to files.
  // If the disk has no room either, it lets go of that too.
  void trim(std::uint64_t kept_from);

 private:
  static constexpr std::size_t kChunkBytes = 256 * kKiB;

  // All but the last are full. One that has a file has no bytes.
  struct Chunk {
    ByteBuffer bytes;
    std::shared_ptr<File> file;
    std::uint64_t file_offset = 0;
  };

  void drop_first();
  bool file_next();

  ReplyRoom& room_;
  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
  std::deque<Chunk> chunks_;
  std::size_t filed_chunks_ = 0;
};

}  // namespace spillway
