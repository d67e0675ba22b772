#include "server/connection.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <asio/defer.hpp>
#include <utility>

#include "server/server.h"

namespace spillway {
namespace {

constexpr std::size_t kReadBytesMin = kKiB;
// It also bounds how many of one client's requests run before the others have their turn.
constexpr std::size_t kReadBytesMax = 128 * kKiB;
// The largest buffer that a connection keeps while it has no use for it.
constexpr std::size_t kIdleBytesMax = 8 * kKiB;
constexpr std::chrono::milliseconds kStallTime{100};

}  // namespace

Connection::Connection(Server& server, Transport transport)
    : Client(server.engine().reply_room()),
      server_(server),
      engine_(server.engine()),
      transport_(std::move(transport)),
      stall_timer_(transport_.executor()),
      read_bytes_(kReadBytesMin) {
  session.descriptor = transport_.socket().native_handle();
}

void Connection::resume() {
  if (!transport_.is_open()) return;
  replies.tail.room(std::exchange(reply_bytes_, 0));
  const Served served = engine_.serve(*this);
  finished_ = served == Served::kFinished;
  blocked_ = served == Served::kBlocked;
  if (blocked_) watch_while_blocked();
  yielded_ = served == Served::kYielded;
  if (served != Served::kNeedsInput) {
    send_replies();
    if (!awaiting_room_ || stalled_) resume_soon();
  } else if (replies.held()) {
    reply_and_read();
  } else {
    server_.outbox().add(self());
  }
  server_.request_turn();
}

void Connection::reply_and_read() {
  send_replies();
  // asio tries a read as soon as it is asked for one. After the other clients have had their turn,
  // that try finds the next request instead of wasting a system call.
  asio::defer(transport_.executor(), [self = self()] { self->read(); });
}

void Connection::send_replies() {
  if (!transport_.is_open() || being_served()) return;
  const std::size_t tail_bytes = replies.tail.size();
  while (!awaiting_room_) {
    const std::string_view bytes = replies.sendable();
    if (bytes.empty()) break;
    asio::error_code error;
    const std::size_t sent = transport_.write_some(bytes, error);
    if (error && error != asio::error::would_block) return close();
    replies.mark_sent(sent);
    engine_.statistics().output_bytes += sent;
    engine_.statistics().writes += sent > 0 ? 1 : 0;
    session.sent_bytes += sent;
    if (sent < bytes.size()) await_room();
  }
  if (awaiting_room_) replies.make_room();
  if (replies.overflowed() || (finished_ && replies.empty())) return close();
  if (replies.tail.empty() && replies.tail.capacity() > kIdleBytesMax) {
    reply_bytes_ = tail_bytes + tail_bytes / 8;
    replies.tail = ByteBuffer();
  }
}

void Connection::read() {
  if (!transport_.is_open()) return;
  if (exceeds_input_limit()) return close();
  if (!later_input.empty()) {
    input.append(std::exchange(later_input, {}).view());
    return resume();
  }
  if (input.empty() && input.capacity() > kIdleBytesMax) input = ByteBuffer();
  // A large request is read in ever larger pieces, but never far ahead of what has arrived.
  const std::size_t wanted = std::max(read_bytes_, std::min(input.size(), kMiB));
  // No read may complete a request that is over the limit.
  const std::size_t bytes =
      std::min<std::uint64_t>(wanted, engine_.settings().client_query_buffer_bytes - input.size());
  if (bytes <= kIdleBytesMax) {
    return transport_.async_read_some(
        input.room(bytes).first(bytes),
        [self = self()](const asio::error_code& error, std::size_t got) {
          self->on_read(error, got);
        });
  }
  // A large buffer is taken only once there is something to put in it.
  transport_.await_input([this, self = self(), bytes](asio::error_code error) {
    if (error) return close();
    const std::size_t got = transport_.read_some(input.room(bytes).first(bytes), error);
    error == asio::error::would_block ? read() : on_read(error, got);
  });
}

void Connection::on_read(const asio::error_code& error, std::size_t bytes) {
  if (error == asio::error::eof) {
    // A client that has shut only its own side still gets its replies.
    finished_ = true;
    return send_replies();
  }
  if (error) return close();
  input.extend(bytes);
  note_received(bytes);
  // What follows a full read is the rest of the same batch, and says nothing of its size.
  const bool remainder = std::exchange(read_was_full_, bytes >= read_bytes_);
  if (read_was_full_) {
    read_bytes_ = std::min(2 * read_bytes_, kReadBytesMax);
  } else if (!remainder && bytes < read_bytes_ / 4) {
    read_bytes_ = std::max(read_bytes_ / 2, kReadBytesMin);
  }
  resume();
}

// Only a read finds the end of the stream, and an element given to a client that is gone is lost.
void Connection::watch_while_blocked() {
  if (std::exchange(watching_, true)) return;
  transport_.await_input([this, self = self()](asio::error_code error) {
    watching_ = false;
    if (!blocked_ || !transport_.is_open()) return;
    while (!error && !exceeds_input_limit()) {
      const std::size_t bytes = transport_.read_some(later_input.room(kReadBytesMin), error);
      later_input.extend(bytes);
      note_received(bytes);
    }
    error == asio::error::would_block ? watch_while_blocked() : close();
  });
}

void Connection::note_received(std::size_t bytes) {
  engine_.statistics().input_bytes += bytes;
  ++engine_.statistics().reads;
  session.received_bytes += bytes;
  ++session.reads;
}

// Asked before more is read, so input that fills the limit is about to exceed it.
bool Connection::exceeds_input_limit() {
  if (input.size() + later_input.size() < engine_.settings().client_query_buffer_bytes)
    return false;
  spdlog::warn("Closing client {}: its request exceeds client-query-buffer-limit", session.id);
  ++engine_.statistics().input_limit_disconnections;
  return true;
}

void Connection::await_room() {
  awaiting_room_ = true;
  watch_stall();
  transport_.await_room([this, self = self()](const asio::error_code&) {
    awaiting_room_ = stalled_ = false;
    stall_timer_.cancel();
    send_replies();
    if (!awaiting_room_) resume_soon();
    // A turn gives it more.
    if (session.role == Role::kReplica) server_.request_turn();
  });
}

void Connection::watch_stall() {
  stall_timer_.expires_after(stalled_ ? 10 * kStallTime : kStallTime);
  stall_timer_.async_wait([this, self = self()](const asio::error_code& error) {
    if (error || !awaiting_room_ || !transport_.is_open()) return;
    if (replies.spooling() && engine_.reply_room().spare_disk_bytes == 0) {
      spdlog::warn("Closing client {}: its unread replies take disk that is short", session.id);
      return close();
    }
    stalled_ = true;
    resume_soon();
    watch_stall();
  });
}

void Connection::resume_soon() {
  if (!std::exchange(yielded_, false)) return;
  asio::defer(transport_.executor(), [self = self()] { self->resume(); });
}

void Connection::close() {
  // Its own command is overrunning, and must not lose its session.
  if (being_served()) return replies.abandon();
  if (!transport_.is_open()) return;
  transport_.close();
  stall_timer_.cancel();
  engine_.forget(*this);
}

}  // namespace spillway
