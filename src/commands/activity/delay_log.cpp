#include "commands/activity/delay_log.h"

#include <algorithm>
#include <cstddef>

namespace spillway {

void DelayLog::add(std::string_view event, UnixMillis now, std::chrono::nanoseconds duration) {
  constexpr std::size_t kSamplesMax = 160;
  const auto second = std::chrono::floor<std::chrono::seconds>(now);
  const auto delay = std::chrono::floor<std::chrono::milliseconds>(duration);
  auto& [samples, longest] = events_[std::string(event)];
  longest = std::max(longest, delay);
  if (samples.empty() || samples.back().time != second) samples.push_back({second});
  samples.back().delay = std::max(samples.back().delay, delay);
  if (samples.size() > kSamplesMax) samples.pop_front();
}

}  // namespace spillway
