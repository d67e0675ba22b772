#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "engine/mailbox.h"
#include "engine/replication/handshake.h"
#include "spillway/byte_buffer.h"
#include "spillway/dialer.h"

namespace spillway {

// One connection to our primary, on a thread of its own: it shakes hands, receives the stream, and
// sends acknowledgements. It never connects again. The executor calls it.
class PrimaryLink {
 public:
  // What has happened since it was last asked, in this order.
  struct News {
    std::optional<Agreement> agreement;
    ByteBuffer stream;
    // It has ended, and all that it received has been taken.
    std::optional<std::string> failure;
  };

  PrimaryLink(std::unique_ptr<Dialer> dialer, Offer offer, FileSystem& files,
              const Mailbox& mailbox);
  ~PrimaryLink();

  // While the stream is not taken, it soon stops receiving.
  News take(bool with_stream);
  // It tells the primary each second, or now.
  void report(std::uint64_t offset, std::uint64_t durable_offset, bool now);
  const LinkProgress& progress() const { return progress_; }

 private:
  void run();
  void receive(PrimaryConnection& primary);

  const std::unique_ptr<Dialer> dialer_;
  const Offer offer_;
  FileSystem& files_;
  const Mailbox& mailbox_;
  LinkProgress progress_;
  std::atomic<std::uint64_t> offset_ = 0;
  std::atomic<std::uint64_t> durable_offset_ = 0;
  std::atomic<bool> report_due_ = true;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::unique_ptr<Stream> stream_;
  News news_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace spillway
