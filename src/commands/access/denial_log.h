#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "commands/access/denial.h"
#include "spillway/clock.h"

namespace spillway {

// INFO's acl_access_denied_* fields.
struct DenialCounts {
  std::uint64_t auth = 0;
  std::uint64_t cmd = 0;
  std::uint64_t key = 0;
  std::uint64_t channel = 0;
  std::uint64_t tls_cert = 0;
};

// The latest refusals, for ACL LOG. One that repeats a recent one only adds to its count.
class DenialLog {
 public:
  // Of a key's or a user's name.
  static constexpr std::size_t kNameBytesMax = 4096;

  struct Event {
    DenialReason reason;
    // "toplevel", "multi" or "lua".
    std::string_view context;
    std::string object;
    std::string user;

    bool operator==(const Event&) const = default;
  };

  struct Entry {
    Event event;
    std::uint64_t id = 0;
    UnixMillis created_at;
    UnixMillis updated_at;
    std::uint64_t count = 0;
    // The latest one's line of CLIENT LIST.
    std::string client;
  };

  void add(Event event, std::string client, UnixMillis now, std::size_t entries_max);
  void clear() { entries_.clear(); }
  // Newest first.
  const std::deque<Entry>& entries() const { return entries_; }

  DenialCounts counts;

 private:
  std::deque<Entry> entries_;
  std::uint64_t next_id_ = 0;
};

}  // namespace spillway
