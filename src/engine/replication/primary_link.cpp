#include "engine/replication/primary_link.h"

#include <pthread.h>

#include <utility>

namespace spillway {

using namespace std::chrono_literals;

PrimaryLink::PrimaryLink(std::unique_ptr<Dialer> dialer, Offer offer, FileSystem& files,
                         const Mailbox& mailbox)
    : dialer_(std::move(dialer)),
      offer_(std::move(offer)),
      files_(files),
      mailbox_(mailbox),
      thread_([this] { run(); }) {
  pthread_setname_np(thread_.native_handle(), "primary-link");
}

PrimaryLink::~PrimaryLink() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (stream_) stream_->interrupt();
  }
  changed_.notify_one();
  thread_.join();
}

PrimaryLink::News PrimaryLink::take(bool with_stream) {
  const std::lock_guard lock(mutex_);
  if (!with_stream) return {.agreement = std::exchange(news_.agreement, std::nullopt)};
  changed_.notify_one();
  return std::exchange(news_, {});
}

void PrimaryLink::report(std::uint64_t offset, std::uint64_t durable_offset, bool now) {
  offset_ = offset;
  durable_offset_ = durable_offset;
  if (!now) return;
  const std::lock_guard lock(mutex_);
  report_due_ = true;
  if (stream_) stream_->wake();
}

void PrimaryLink::run() {
  try {
    std::unique_ptr<Stream> opened = dialer_->open(offer_.settings.tls_replication);
    {
      const std::lock_guard lock(mutex_);
      if (stopping_) return;
      stream_ = std::move(opened);
    }
    PrimaryConnection primary(*stream_, std::chrono::seconds(offer_.settings.repl_timeout_seconds),
                              progress_);
    Agreement agreement = shake_hands(primary, offer_, files_);
    {
      const std::lock_guard lock(mutex_);
      news_.agreement = std::move(agreement);
    }
    receive(primary);
  } catch (const std::runtime_error& error) {
    const std::lock_guard lock(mutex_);
    news_.failure = error.what();
  }
  mailbox_.wake();
}

void PrimaryLink::receive(PrimaryConnection& primary) {
  constexpr std::size_t kUntakenBytesMax = kMiB;
  mailbox_.wake();
  for (Instant report_at;;) {
    const Instant now = std::chrono::steady_clock::now();
    // Even one of 0, while the data loads, makes the primary send what it would otherwise pile up.
    if (report_due_.exchange(false) || now >= report_at) {
      primary.send(
          {"REPLCONF", "ACK", std::to_string(offset_), "FACK", std::to_string(durable_offset_)});
      report_at = now + 1s;
    }
    {
      std::unique_lock lock(mutex_);
      if (!changed_.wait_for(
              lock, 10ms, [this] { return stopping_ || news_.stream.size() < kUntakenBytesMax; })) {
        primary.excuse_silence();
        continue;
      }
    }
    if (primary.input.empty() &&
        !primary.receive(std::chrono::ceil<std::chrono::milliseconds>(report_at - now)))
      continue;
    {
      const std::lock_guard lock(mutex_);
      news_.stream.append(primary.input.view());
    }
    primary.input.clear();
    mailbox_.wake();
  }
}

}  // namespace spillway
