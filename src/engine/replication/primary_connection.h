#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "spillway/byte_buffer.h"
#include "spillway/clock.h"
#include "spillway/dialer.h"

namespace spillway {

// What other threads may see of a link.
struct LinkProgress {
  std::atomic<bool> connected = false;
  std::atomic<bool> receiving_file = false;
  // 0 if the primary has not said.
  std::atomic<std::uint64_t> file_bytes = 0;
  std::atomic<std::uint64_t> received_file_bytes = 0;
  std::atomic<Instant> heard_at = std::chrono::steady_clock::now();
};

// A stream to a primary, with the bytes that have come of it. Its calls throw NetworkError, also
// once the primary has been silent for `timeout`.
class PrimaryConnection {
 public:
  PrimaryConnection(Stream& stream, std::chrono::seconds timeout, LinkProgress& shown)
      : progress(shown), stream_(stream), timeout_(timeout) {}

  void connect(const std::string& host, std::uint16_t port);
  void send(const std::vector<std::string_view>& words);
  // Adds to `input`. False if nothing came in that time.
  bool receive(std::chrono::milliseconds time = std::chrono::seconds(1));
  // The next that is not blank, without its end.
  std::string read_line();
  // We have not been listening.
  void excuse_silence() const { progress.heard_at = std::chrono::steady_clock::now(); }

  ByteBuffer input;
  LinkProgress& progress;

 private:
  Stream& stream_;
  const std::chrono::seconds timeout_;
};

}  // namespace spillway
