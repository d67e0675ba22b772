#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace spillway {

// A connection could not be made, has failed or has ended. The stream is of no more use.
class NetworkError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A connection to another server. Its calls block, and are for one thread at a time unless they say
// otherwise. They throw NetworkError.
class Stream {
 public:
  virtual ~Stream() = default;

  // Once, before the rest. The time covers finding the address and the TLS handshake too.
  virtual void connect(std::string host, std::uint16_t port, std::chrono::milliseconds timeout) = 0;
  // 0 when the time is up, and then nothing is lost. Throws at the end of the stream.
  virtual std::size_t read(std::span<char> room, std::chrono::milliseconds timeout) = 0;
  // All of `bytes`. Throws if the peer takes nothing for `timeout`.
  virtual void write(std::string_view bytes, std::chrono::milliseconds timeout) = 0;

  // From any thread: the call under way, and all later ones, throw.
  virtual void interrupt() = 0;
  // From any thread: the read under way, or else the next, returns 0 at once.
  virtual void wake() = 0;
};

// Makes streams, for any thread. It keeps the certificates that the server had when it was made.
class Dialer {
 public:
  virtual ~Dialer() = default;

  // Not yet connected. With `tls`, it verifies the peer against the CA and presents our client
  // certificate. Throws NetworkError if those are not set up.
  virtual std::unique_ptr<Stream> open(bool tls) = 0;
};

}  // namespace spillway
