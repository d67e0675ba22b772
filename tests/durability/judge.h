#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include "durability/stories.h"

namespace spillway {

enum class Crash : std::uint8_t {
  kPowerCut,
  // The kernel's cache survives, and is no more durable for that.
  kKill,
};

class BrokenPromise : public std::runtime_error {
 public:
  BrokenPromise(const std::string& fault, Disk image)
      : std::runtime_error(fault), image_(std::move(image)) {}

  // Copies what the crash left to the real disk, where it stays, and says where beside the fault.
  std::string report() const;

 private:
  Disk image_;
};

// Crashes the disk, starts a server on it, and throws BrokenPromise unless all that was promised is
// there. Returns that recovery as a story of its own, which ends with one more write.
Story recover(const Story& story, Disk disk, const Promises& promises, Crash crash,
              std::uint64_t seed);

void require(bool holds, const std::string& fault);
// Returns all that the server holds, which must be one of these as of the clock's time.
State require_one_of(SimulatedServer& server, const Clock& clock, std::span<const State> allowed);

// A number from the environment. "random" draws one.
std::uint64_t environment_number(const char* name, std::uint64_t otherwise);

}  // namespace spillway
