#include "server/connection.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <asio/defer.hpp>
#include <utility>

#include "server/server.h"

namespace spillway {
namespace {

constexpr std::size_t kReadBytesMin = kKiB;
// It also bounds how long one client runs before the others have their turn.
constexpr std::size_t kReadBytesMax = 128 * kKiB;
constexpr std::size_t kIdleReplyBytesMax = 64 * kKiB;

}  // namespace

Connection::Connection(Server& server, Socket socket)
    : Client(server.engine().reply_room()),
      server_(server),
      engine_(server.engine()),
      socket_(std::move(socket)),
      read_bytes_(kReadBytesMin) {}

void Connection::resume() {
  if (!socket_.is_open()) return;
  const Served served = engine_.serve(*this);
  finished_ = served == Served::kFinished;
  send_replies();
  // asio tries a read as soon as it is asked for one. After the other clients have had their turn,
  // that try finds the next request instead of wasting a system call.
  if (served == Served::kNeedsInput) {
    asio::defer(socket_.get_executor(), [self = self()] { self->read(); });
  }
  server_.request_turn();
}

void Connection::send_replies() {
  if (awaiting_room_ || !socket_.is_open()) return;
  for (std::string_view bytes = replies.sendable(); !bytes.empty(); bytes = replies.sendable()) {
    asio::error_code error;
    const std::size_t sent = socket_.write_some(asio::buffer(bytes), error);
    if (error && error != asio::error::would_block) return close();
    replies.mark_sent(sent);
    engine_.statistics().output_bytes += sent;
    if (sent == bytes.size()) continue;
    awaiting_room_ = true;
    return socket_.async_wait(Socket::wait_write, [self = self()](const asio::error_code&) {
      self->awaiting_room_ = false;
      self->send_replies();
    });
  }
  if (replies.overflowed() || (finished_ && replies.empty())) return close();
  if (replies.empty() && replies.tail.capacity() > kIdleReplyBytesMax) replies.tail = ByteBuffer();
}

void Connection::close() {
  if (!socket_.is_open()) return;
  asio::error_code ignored;
  socket_.close(ignored);
  --engine_.connected_clients();
}

void Connection::read() {
  if (!socket_.is_open()) return;
  if (input.size() > engine_.settings().client_query_buffer_bytes) {
    spdlog::warn("Closing client {}: its request exceeds client-query-buffer-limit", session.id);
    return close();
  }
  if (input.empty() && input.capacity() > 4 * read_bytes_) input = ByteBuffer();
  // A large request is read in ever larger pieces, but never far ahead of what has arrived.
  const std::size_t bytes = std::max(read_bytes_, std::min(input.size(), kMiB));
  socket_.async_read_some(asio::buffer(input.room(bytes).data(), bytes),
                          [self = self()](const asio::error_code& error, std::size_t received) {
                            self->on_read(error, received);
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
  engine_.statistics().input_bytes += bytes;
  if (bytes >= read_bytes_) read_bytes_ = std::min(4 * read_bytes_, kReadBytesMax);
  if (bytes < read_bytes_ / 8) read_bytes_ = std::max(read_bytes_ / 2, kReadBytesMin);
  resume();
}

}  // namespace spillway
