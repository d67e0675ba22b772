#include "commands/activity/activity.h"

#include <utility>

#include "commands/activity/redaction.h"

namespace spillway {
namespace {

using std::chrono::nanoseconds;

nanoseconds saturated(std::int64_t count, nanoseconds unit) {
  return count < nanoseconds::max() / unit ? count * unit : nanoseconds::max();
}

}  // namespace

Activity::Activity(const Services& services)
    : settings_(services.settings), clock_(services.clock) {
  reconfigure();
}

void Activity::reconfigure() {
  const std::int64_t slow_us = settings_.slowlog_slower_than_us;
  const auto delay_ms = static_cast<std::int64_t>(settings_.latency_monitor_threshold_ms);
  slow_time_ = slow_us < 0 ? kNever : saturated(slow_us, std::chrono::microseconds(1));
  delay_time_ = delay_ms == 0 ? kNever : saturated(delay_ms, std::chrono::milliseconds(1));
  notable_time_ = std::min(slow_time_, delay_time_);
  tracks_latency_ = settings_.latency_tracking;
}

void Activity::reset_statistics() {
  last_spec_ = nullptr;
  commands_.clear();
  slow_calls_ = {};
  errors_ = {};
}

Ticks Activity::share_time(Ticks duration, std::uint64_t others) {
  const auto calls = static_cast<Ticks>(std::exchange(untimed_, 0));
  const auto most = static_cast<Ticks>(static_cast<double>(kQuickTimeMax.count()) / tick_ns_);
  const Ticks each = std::min(duration / (calls + static_cast<Ticks>(others)), most);
  last_statistics_->time += to_time(calls * each);
  if (tracks_latency_)
    last_statistics_->latencies.record(to_time(each), static_cast<std::uint64_t>(calls));
  return duration - calls * each;
}

void Activity::turn_to(const CommandSpec& spec) {
  last_statistics_ = &commands_[&spec];
  last_spec_ = &spec;
}

void Activity::note_long_call(const Session& session, const CommandSpec& spec,
                              const Arguments& args, Origin origin, nanoseconds time) {
  note_delay(spec.has(Flag::kFast) ? "fast-command" : "command", time);
  if (time < slow_time_ || spec.has(Flag::kSkipSlowlog)) return;
  slow_calls_.add(time);
  last_statistics_->slow.add(time);
  slow_log_.add(without_secrets(spec, args), origin == Origin::kScript ? nullptr : &session,
                clock_.now(), time);
}

void Activity::note_delay(std::string_view event, nanoseconds duration) {
  if (duration >= delay_time_) delays_.add(event, clock_.now(), duration);
}

const CommandStatistics* Activity::statistics_of(const CommandSpec& spec) const {
  const auto found = commands_.find(&spec);
  return found != commands_.end() ? &found->second : nullptr;
}

std::uint64_t Activity::total_calls() const {
  std::uint64_t calls = 0;
  for (const auto& [spec, statistics] : commands_) calls += statistics.calls;
  return calls;
}

}  // namespace spillway
