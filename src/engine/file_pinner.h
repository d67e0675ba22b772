#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <optional>
#include <string>

#include "commands/sessions.h"
#include "commands/transfer/pin_control.h"
#include "engine/data_directory.h"
#include "engine/mailbox.h"
#include "spillway/worker_pool.h"
#include "storage/aof/log_writer.h"

namespace spillway {

// Makes and deletes the folder that a backup of the running server reads, on a thread of its own.
// For the executor alone.
class FilePinner final : public PinControl {
 public:
  struct Parts {
    DataDirectory& directory;
    std::string path;
    LogWriter& log;
    const Sessions& sessions;
    Mailbox& mailbox;
    const Clock& clock;
  };

  // Deletes what a crash has left.
  explicit FilePinner(Parts parts);
  FilePinner(const FilePinner&) = delete;
  FilePinner& operator=(const FilePinner&) = delete;
  ~FilePinner();

  std::optional<Pinned> pin(std::uint64_t client) override;
  // Lets the files go if their client has gone.
  void tick();

 private:
  void start(std::uint64_t client);
  void release();
  void delete_folders() const;

  const Parts parts_;
  std::optional<std::uint64_t> holder_;
  bool ever_pinned_ = false;
  // Valid until the holder has been told.
  std::future<Pinned> outcome_;
  std::atomic<bool> stopping_ = false;
  WorkerPool worker_{"file-pinner", 1};
};

}  // namespace spillway
