#pragma once

#include <openssl/types.h>

#include <asio/error.hpp>
#include <asio/socket_base.hpp>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "server/tls_context.h"

namespace spillway {

// TLS on a non-blocking socket that another owns. Its calls fail as a socket's do: with
// would_block, with eof, or for good. The process must ignore SIGPIPE.
//
// asio's TLS stream loses data when a call would block, and Connection is built on such calls.
class TlsSession {
 public:
  // It is the client if it is given the server's name. Throws asio::system_error.
  TlsSession(const TlsContext& context, int descriptor, const std::optional<std::string>& server);
  TlsSession(const TlsSession&) = delete;
  TlsSession& operator=(const TlsSession&) = delete;
  // Takes its leave of the peer, so the socket must still be open.
  ~TlsSession();

  void shake_hands(asio::error_code& error);
  std::size_t read_some(std::span<char> room, asio::error_code& error);
  // Takes less than all only with an error. What it leaves must start the next call's bytes.
  std::size_t write_some(std::string_view bytes, asio::error_code& error);

  // What the next read, or step of the handshake, needs of the socket. Nothing if it can go on.
  std::optional<asio::socket_base::wait_type> awaited() const;
  // Why a call failed for good.
  const std::string& failure() const { return failure_; }
  // From the peer's certificate, if it gave one that was verified.
  std::optional<std::string> peer_common_name() const;

 private:
  asio::error_code explain(int result);
  void note_wait();

  SSL* const ssl_;
  // Set while the last read, or step of the handshake, would have blocked.
  std::optional<asio::socket_base::wait_type> blocked_on_;
  bool ended_ = false;
  std::string failure_;
  // OpenSSL must be given a stalled record again in full, and the caller may come back with less.
  std::string stalled_record_;
  // Of the caller's next bytes, how many have left already.
  std::size_t written_ahead_ = 0;
};

}  // namespace spillway
