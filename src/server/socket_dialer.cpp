#include "server/socket_dialer.h"

#include <fmt/core.h>

#include <algorithm>
#include <asio/connect.hpp>
#include <asio/executor_work_guard.hpp>
#include <asio/local/stream_protocol.hpp>
#include <atomic>
#include <utility>
#include <vector>

#include "server/transport.h"
#include "spillway/clock.h"
#include "spillway/text.h"

namespace spillway {
namespace {

using asio::ip::tcp;
using std::chrono::milliseconds;

constexpr int kKeepaliveSeconds = 15;

Instant deadline_after(milliseconds timeout) {
  // Any longer might overflow.
  constexpr milliseconds kTimeoutMax = std::chrono::years(10);
  return std::chrono::steady_clock::now() + std::clamp(timeout, milliseconds(0), kTimeoutMax);
}

// Once it has failed, no handler runs. So a handler may refer to the frame of the call that failed.
class SocketStream final : public Stream {
 public:
  explicit SocketStream(TlsContext tls) : tls_(std::move(tls)) {}

  void connect(std::string host, std::uint16_t port, milliseconds timeout) override {
    const Instant deadline = deadline_after(timeout);
    peer_ = fmt::format("{} port {}", quote(host), port);
    try {
      const std::vector<SocketAddress> addresses = resolve(host, port, deadline);
      complete(deadline, [&](auto done) {
        asio::async_connect(transport_.socket(), addresses,
                            [done](const asio::error_code& error, const auto&) { done(error); });
      });
      transport_.socket().non_blocking(true);
      tune_tcp(transport_.socket(), kKeepaliveSeconds);
      if (tls_) complete(deadline, [&](auto done) { transport_.start_tls(tls_, host, done); });
    } catch (const asio::system_error& error) {
      fail(error.code());
    }
  }

  void connect_unix(const std::string& path, milliseconds timeout) {
    peer_ = quote(path);
    try {
      const asio::local::stream_protocol::endpoint address(path);
      complete(deadline_after(timeout),
               [&](auto done) { transport_.socket().async_connect(address, done); });
      transport_.socket().non_blocking(true);
    } catch (const asio::system_error& error) {
      fail(error.code());
    }
  }

  std::size_t read(std::span<char> room, milliseconds timeout) override {
    const Instant deadline = deadline_after(timeout);
    do {
      check();
      if (woken_.exchange(false)) break;
      asio::error_code error;
      const std::size_t bytes = transport_.read_some(room, error);
      if (!error) return bytes;
      if (error != asio::error::would_block) fail(error);
      if (!std::exchange(awaiting_input_, true)) {
        transport_.await_input([this](const asio::error_code&) { awaiting_input_ = false; });
      }
    } while (io_.run_one_until(deadline) > 0);
    return 0;
  }

  void write(std::string_view bytes, milliseconds timeout) override {
    check();
    while (!bytes.empty()) {
      asio::error_code error;
      bytes.remove_prefix(transport_.write_some(bytes, error));
      if (error == asio::error::would_block) {
        complete(deadline_after(timeout), [&](auto done) { transport_.await_room(done); });
      } else if (error) {
        fail(error);
      }
    }
  }

  void interrupt() override { raise(interrupted_); }
  void wake() override { raise(woken_); }

 private:
  std::vector<SocketAddress> resolve(const std::string& host, std::uint16_t port,
                                     Instant deadline) {
    std::vector<SocketAddress> addresses;
    tcp::resolver resolver(io_);
    complete(deadline, [&](auto done) {
      resolver.async_resolve(
          host, std::to_string(port), tcp::resolver::numeric_service,
          [&addresses, done](const asio::error_code& error, const auto& results) {
            for (const auto& result : results) addresses.emplace_back(result.endpoint());
            done(error);
          });
    });
    return addresses;
  }

  // Calls `start(done)`, and returns once `done` has been called without an error.
  template <typename Start>
  void complete(Instant deadline, Start start) {
    check();
    std::optional<asio::error_code> outcome;
    start([&outcome](const asio::error_code& error) { outcome = error; });
    while (!outcome) {
      if (io_.run_one_until(deadline) == 0) fail(asio::error::timed_out);
      check();
    }
    if (*outcome) fail(*outcome);
  }

  void raise(std::atomic<bool>& flag) {
    if (!flag.exchange(true)) asio::post(io_, [] {});
  }

  void check() {
    if (failure_) throw NetworkError(*failure_);
    if (interrupted_) fail(asio::error::operation_aborted);
  }

  [[noreturn]] void fail(const asio::error_code& error) {
    failure_ =
        fmt::format("connection to {}: {}", peer_,
                    error == asio::error::eof ? "closed by the peer" : transport_.describe(error));
    throw NetworkError(*failure_);
  }

  const TlsContext tls_;
  asio::io_context io_;
  const asio::executor_work_guard<asio::io_context::executor_type> never_idle_{io_.get_executor()};
  Transport transport_{Socket(io_)};
  std::string peer_ = "nowhere";
  std::optional<std::string> failure_;
  // The wait outlasts a read whose time is up, and serves the next.
  bool awaiting_input_ = false;
  std::atomic<bool> interrupted_ = false;
  std::atomic<bool> woken_ = false;
};

class SocketDialer final : public Dialer {
 public:
  explicit SocketDialer(TlsContext tls) : tls_(std::move(tls)) {}

  std::unique_ptr<Stream> open(bool tls) override {
    if (tls && !tls_) throw NetworkError("TLS is not set up: see tls-replication");
    try {
      return std::make_unique<SocketStream>(tls ? tls_ : nullptr);
    } catch (const asio::system_error& error) {
      throw NetworkError(fmt::format("cannot make a socket: {}", error.code().message()));
    }
  }

 private:
  const TlsContext tls_;
};

}  // namespace

std::unique_ptr<Dialer> make_socket_dialer(TlsContext tls) {
  return std::make_unique<SocketDialer>(std::move(tls));
}

std::unique_ptr<Stream> dial_unix_socket(const std::string& path, milliseconds timeout) {
  auto stream = std::make_unique<SocketStream>(nullptr);
  stream->connect_unix(path, timeout);
  return stream;
}

}  // namespace spillway
