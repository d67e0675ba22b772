#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace spillway {

// Keeps the server's files as they are now for one client at a time, until that client goes.
class PinControl {
 public:
  struct Pinned {
    // In `dir`.
    std::string folder;
    // The length that its last incr file had.
    std::uint64_t log_end = 0;
  };

  // Starts the work, or returns its result once. Nothing while it goes on. Throws CommandError.
  virtual std::optional<Pinned> pin(std::uint64_t client) = 0;

 protected:
  ~PinControl() = default;
};

}  // namespace spillway
