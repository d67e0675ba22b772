#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace spillway {

struct CheckReport {
  static constexpr std::size_t kListedFaultsMax = 100;

  enum class Part : std::uint8_t {
    kStore,
    // The base, or commits that the store holds.
    kOldLog,
    // Commits that only the log holds, or the manifest.
    kNeededLog,
  };

  struct Fault {
    Part part = Part::kStore;
    // It names the file or the key.
    std::string text;
  };

  void add(Part part, std::string text) {
    ++fault_count;
    store_damaged |= part == Part::kStore;
    log_damaged |= part != Part::kStore;
    needed_log_damaged |= part == Part::kNeededLog;
    if (faults.size() < kListedFaultsMax || part != Part::kStore)
      faults.push_back({part, std::move(text)});
  }

  std::vector<Fault> faults;
  std::uint64_t fault_count = 0;
  bool store_damaged = false;
  bool log_damaged = false;
  bool needed_log_damaged = false;

  std::uint64_t tables = 0;
  std::uint64_t keys = 0;
  std::uint64_t pages = 0;
  std::uint64_t log_files = 0;
  std::uint64_t commands = 0;
  bool has_base = false;
  // What a crash left unfinished, and the next start cuts. It is no fault.
  std::optional<std::string> torn_tail;
};

}  // namespace spillway
