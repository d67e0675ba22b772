#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spillway/resp/reply_writer.h"
#include "storage/file/file_system.h"
#include "storage/format.h"

namespace spillway {

// The room that all clients' unsent replies share: memory first, then files without a name.
struct ReplyRoom {
  FileSystem& files;
  std::string directory;
  std::size_t memory_bytes_max = 0;
  // What they may take instead while the disk has no room for them.
  std::size_t memory_bytes_without_disk = 0;
  std::size_t memory_bytes = 0;
  // What may be spooled until the disk is next measured.
  std::uint64_t spare_disk_bytes = 0;
};

// One client's unsent replies, in order. A reply leaves only once the commit that it depends on is
// released. Places in the stream of replies are counted in bytes from its start.
class ReplyQueue final : public resp::ReplySink {
 public:
  explicit ReplyQueue(ReplyRoom& room) : room_(room) {}
  ReplyQueue(const ReplyQueue&) = delete;
  ReplyQueue& operator=(const ReplyQueue&) = delete;
  ~ReplyQueue() override;

  std::uint64_t end() const override { return sent_ + retired_bytes_ + tail.size(); }
  bool empty() const { return end() == sent_; }
  std::uint64_t unsent_bytes() const { return end() - sent_; }
  std::size_t memory_bytes() const { return memory_bytes_ + tail.capacity(); }
  // A reply that takes it past this overflows it. 0 stands for no limit.
  std::uint64_t unsent_bytes_max = 0;
  // While the command that replies only reads. If it overflows, that is stopped by a CommandError.
  bool stops_command = false;
  void abandon() {
    overflowed_ = true;
    tail.clear();
  }
  // Replies were lost for want of room, so the client must be disconnected.
  bool overflowed() const { return overflowed_; }

  void take_back(std::uint64_t start) override;
  // Holds everything from `start` on until `commit` is released.
  void hold(std::uint64_t start, CommitNumber commit) {
    for (; !holds_.empty() && holds_.back().start >= start; holds_.pop_back()) {
      commit = std::max(commit, holds_.back().commit);
    }
    if (holds_.empty() || holds_.back().commit < commit) holds_.push_back({start, commit});
  }
  void release(CommitNumber released) {
    while (!holds_.empty() && holds_.front().commit <= released) holds_.pop_front();
  }
  bool held() const { return !holds_.empty(); }

  // The next bytes that may leave. Valid until the next call.
  std::string_view sendable();
  void mark_sent(std::size_t bytes);
  // For a client that cannot take more for now: moves its replies to a file if memory is short.
  void make_room();
  bool spooling() const { return spool_ != nullptr; }

  void retire_tail() override;
  void open_gap() override;
  void fill_gap(std::string_view bytes) override;

 private:
  // Its bytes in memory come before its bytes in the spool.
  struct Segment {
    ByteBuffer bytes;
    // Nothing unless it has been spooled.
    std::optional<std::uint64_t> spool_offset;
    std::uint64_t spooled_bytes = 0;

    std::uint64_t size() const { return bytes.size() + spooled_bytes; }
  };
  // It lies in the tail until that is retired, and then at the end of a segment.
  struct Gap {
    std::size_t tail_offset = 0;
    std::optional<std::size_t> segment;
  };
  struct Hold {
    std::uint64_t start = 0;
    CommitNumber commit = 0;
  };

  // Every change to a segment's capacity goes through this, which keeps the room's count.
  template <typename Change>
  void resize(Segment& segment, Change change);
  void keep_tail();
  void spool(Segment& segment);
  void drop_bytes(Segment& segment);
  bool memory_short() const { return room_.memory_bytes > room_.memory_bytes_max; }
  void unspool(Segment& segment);
  void overflow(std::string_view reason);

  ReplyRoom& room_;
  std::uint64_t sent_ = 0;
  // What comes before the tail.
  std::deque<Segment> retired_;
  std::uint64_t retired_bytes_ = 0;
  std::size_t memory_bytes_ = 0;
  std::vector<Gap> gaps_;
  std::deque<Hold> holds_;
  std::unique_ptr<File> spool_;
  std::uint64_t spool_size_ = 0;
  bool overflowed_ = false;
};

}  // namespace spillway
