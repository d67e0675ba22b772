#pragma once

#include <asio/post.hpp>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "server/sockets.h"
#include "server/tls_session.h"

namespace spillway {

// A stream of bytes over a non-blocking TCP or Unix socket, with or without TLS. A call that cannot
// go on fails with would_block. It must not move or die while a handler waits.
class Transport {
 public:
  explicit Transport(Socket socket) : socket_(std::move(socket)) {}
  Transport(Transport&&) = default;

  Socket& socket() { return socket_; }
  bool is_open() const { return socket_.is_open(); }
  asio::io_context::executor_type executor() { return socket_.get_executor(); }
  // Null without TLS.
  const TlsSession* tls() const { return tls_.get(); }
  std::string describe(const asio::error_code& error) const {
    return tls_ && !tls_->failure().empty() ? tls_->failure() : error.message();
  }

  // As the client, given the server's name. Calls `done(error)` when the handshake has ended, which
  // may be at once.
  template <typename Handler>
  void start_tls(const TlsContext& context, const std::optional<std::string>& server,
                 Handler done) {
    tls_ = std::make_unique<TlsSession>(context, socket_.native_handle(), server);
    shake_hands(std::move(done));
  }

  std::size_t read_some(std::span<char> room, asio::error_code& error) {
    if (tls_) return tls_->read_some(room, error);
    return socket_.read_some(asio::buffer(room.data(), room.size()), error);
  }
  // What it leaves must start the next call's bytes.
  std::size_t write_some(std::string_view bytes, asio::error_code& error) {
    return tls_ ? tls_->write_some(bytes, error) : socket_.write_some(asio::buffer(bytes), error);
  }

  // Calls `done(error, bytes)` later.
  template <typename Handler>
  void async_read_some(std::span<char> room, Handler&& done) {
    if (tls_) return read_tls(room, std::forward<Handler>(done));
    socket_.async_read_some(asio::buffer(room.data(), room.size()), std::forward<Handler>(done));
  }

  // Both call `ready(error)` later, when a read or a write is worth trying.
  template <typename Handler>
  void await_input(Handler ready) {
    const std::optional<Socket::wait_type> wait = tls_ ? tls_->awaited() : Socket::wait_read;
    if (wait) return socket_.async_wait(*wait, std::move(ready));
    asio::post(executor(), [handler = std::move(ready)]() mutable { handler(asio::error_code()); });
  }
  template <typename Handler>
  void await_room(Handler ready) {
    socket_.async_wait(Socket::wait_write, std::move(ready));
  }

  // Handlers that wait are called with an error.
  void close() {
    tls_.reset();
    asio::error_code ignored;
    socket_.close(ignored);
  }

 private:
  template <typename Handler>
  void shake_hands(Handler done) {
    asio::error_code error = asio::error::operation_aborted;
    if (tls_) tls_->shake_hands(error);
    if (error != asio::error::would_block) return done(error);
    await_input([this, next = std::move(done)](const asio::error_code& failed) mutable {
      failed ? next(failed) : shake_hands(std::move(next));
    });
  }

  template <typename Handler>
  void read_tls(std::span<char> room, Handler done) {
    asio::error_code error;
    const std::size_t bytes = read_some(room, error);
    if (error != asio::error::would_block) {
      return asio::post(executor(), [next = std::move(done), error, bytes] { next(error, bytes); });
    }
    await_input([this, room, next = std::move(done)](const asio::error_code& failed) mutable {
      failed ? next(failed, 0) : read_tls(room, std::move(next));
    });
  }

  Socket socket_;
  // After the socket, so that it ends first.
  std::unique_ptr<TlsSession> tls_;
};

}  // namespace spillway
