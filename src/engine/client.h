#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "commands/session.h"
#include "engine/reply_queue.h"
#include "engine/request_batch.h"
#include "spillway/byte_buffer.h"
#include "spillway/resp/reply_writer.h"

namespace spillway {

class Roster;

// One connection as the engine sees it: bytes in and bytes out. Whoever derives from it moves them.
// It is owned through a shared_ptr, must not outlive the engine, and is for the executor alone.
class Client : public std::enable_shared_from_this<Client>, public Link {
 public:
  explicit Client(ReplyRoom& room) : replies(room) { session.link = this; }
  virtual ~Client();

  // What it waited for has happened, so it should be served again.
  virtual void resume() = 0;
  // More of `replies` may be sendable.
  virtual void send_replies() = 0;
  // Drops the connection at once. The engine has forgotten it.
  virtual void hang_up() = 0;

  // For a primary alone: the bytes of a request that has run, and that one has failed.
  virtual void note_done(std::string_view /*request*/) {}
  virtual void note_fault(std::string_view /*error*/) {}

  resp::Protocol protocol() const final { return writer_.protocol(); }
  Usage usage() const final;
  void push(std::string_view message) final;
  void disconnect() final;
  bool unblock(std::string_view error) final;

  // While so, none of its replies may leave. Others can only find it so while its command overruns.
  bool being_served() const { return being_served_; }

  // It may be added to only after the engine has asked for more.
  ByteBuffer input;
  // What arrives while it is blocked, since `input` must not move.
  ByteBuffer later_input;
  ReplyQueue replies;
  Session session;

 private:
  friend class Committer;
  friend class Executor;
  friend class Roster;
  friend class Scheduler;

  // Null unless the engine knows it.
  Roster* roster_ = nullptr;
  resp::ReplyWriter writer_{replies};
  RequestBatch batch_;
  std::size_t batch_bytes_ = 0;
  std::size_t noted_bytes_ = 0;
  // The next request to run, and the end of those that are readied.
  std::size_t next_ = 0;
  std::size_t prepared_end_ = 0;
  bool awaits_commit_ = false;
  bool being_served_ = false;
  // It is writing a reply, which pushes must wait for.
  bool replying_ = false;
  bool blocked_ = false;
  bool paused_ = false;
  ByteBuffer later_pushes_;
  std::optional<UnixMillis> over_soft_limit_since_;
  // Received and sent, as of the last patrol.
  std::uint64_t patrolled_bytes_ = 0;
  // How often the rest of this batch has been rehearsed.
  std::size_t rehearsals_ = 0;
  // How often the next request has been stopped at cold pages, and what it drew its choices from.
  std::size_t page_waits_ = 0;
  std::optional<std::uint64_t> random_seed_;
};

}  // namespace spillway
