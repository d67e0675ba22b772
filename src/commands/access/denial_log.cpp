#include "commands/access/denial_log.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

namespace spillway {
namespace {

// How far back a repeat is looked for.
constexpr std::ptrdiff_t kRecentEntries = 10;
constexpr std::chrono::seconds kRecentTime{60};

// By DenialReason.
constexpr std::array kCounts = {&DenialCounts::cmd, &DenialCounts::key, &DenialCounts::channel,
                                &DenialCounts::auth, &DenialCounts::tls_cert};

}  // namespace

void DenialLog::add(Event event, std::string client, UnixMillis now, std::size_t entries_max) {
  ++(counts.*kCounts[static_cast<std::size_t>(event.reason)]);
  const auto recent_end = entries_.begin() + std::min(kRecentEntries, std::ssize(entries_));
  const auto earlier = std::find_if(entries_.begin(), recent_end, [&](const Entry& entry) {
    return entry.event == event && now - entry.updated_at <= kRecentTime;
  });
  if (earlier != recent_end) {
    std::rotate(entries_.begin(), earlier, earlier + 1);
  } else {
    entries_.push_front({.event = std::move(event), .id = next_id_++, .created_at = now});
  }
  Entry& entry = entries_.front();
  entry.updated_at = now;
  entry.client = std::move(client);
  ++entry.count;
  while (entries_.size() > entries_max) entries_.pop_back();
}

}  // namespace spillway
