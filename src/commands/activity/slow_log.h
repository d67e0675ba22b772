#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/session.h"
#include "config/settings.h"

namespace spillway {

// The latest slow commands, each cut to the size that the settings allow.
class SlowLog {
 public:
  struct Record {
    std::uint64_t id = 0;
    UnixMillis ended_at;
    std::chrono::nanoseconds duration{};
    std::vector<std::string> words;
    std::string client_address;
    std::string client_name;
  };

  explicit SlowLog(const Settings& settings) : settings_(settings) {}

  // `client` is null for a script's command.
  void add(std::span<const std::string_view> words, const Session* client, UnixMillis now,
           std::chrono::nanoseconds duration);
  void clear() { records_.clear(); }
  // Newest first.
  const std::deque<Record>& records() const { return records_; }

 private:
  const Settings& settings_;
  std::deque<Record> records_;
  std::uint64_t next_id_ = 0;
};

}  // namespace spillway
