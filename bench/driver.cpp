#include "bench/driver.h"

#include <fmt/core.h>

#include <chrono>
#include <stdexcept>
#include <string>

#include "bench/connection.h"
#include "bench/reply_checker.h"

namespace spillway::bench {

// A connection with at most one batch in flight.
class Driver::Client final : public Connection {
 public:
  Client(Driver& driver, const asio::ip::tcp::resolver::results_type& server, const Values& values)
      : Connection(driver.context_, server), driver_(driver), checker_(values) {}

  void send_batch(std::uint64_t requests, Instant due) {
    due_ = due;
    output().clear();
    for (std::uint64_t request = 0; request < requests; ++request) {
      const Command& command = driver_.options_.in_order ? driver_.mix_.in_order(turn_++)
                                                         : driver_.mix_.choose(driver_.random_);
      checker_.expect(command, command.request.append_to(output(), driver_.keys_, driver_.random_));
    }
    send();
  }

 private:
  void on_input(std::string_view& input) override {
    const Instant now = std::chrono::steady_clock::now();
    const ReplyChecker::Tally tally = checker_.check(input);
    driver_.result_.latencies.record(now - due_, tally.replies);
    driver_.result_.misses += tally.misses;
    driver_.silent_since_ = now;
    if (tally.replies == 0 || !checker_.all_answered()) return;
    driver_.idle_.push(this);
    driver_.send_due_batches(now);
  }

  Driver& driver_;
  ReplyChecker checker_;
  Instant due_;
  std::uint64_t turn_ = 0;
};

Driver::Driver(const Options& options, Lane lane, const CommandMix& mix, const Values& values,
               RunStatus& status)
    : options_(options),
      lane_(lane),
      mix_(mix),
      status_(status),
      random_(scramble(options.seed) + lane.index),
      keys_(options.keys, lane) {
  std::error_code error;
  const auto server =
      asio::ip::tcp::resolver(context_).resolve(options.host, std::to_string(options.port), error);
  if (error) throw std::system_error(error, "cannot resolve " + options.host);
  while (clients_.size() < lane.share_of(options.connections)) {
    idle_.push(clients_.emplace_back(std::make_unique<Client>(*this, server, values)).get());
  }
  for (; pushes_due_ < options.subscribers; ++pushes_due_) {
    subscribers_.emplace_back(context_, server, options.channel,
                              [this](std::uint64_t pushes) { count_pushes(pushes); });
  }
  const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(options.timeout);
  while (!nothing_is_owed()) {
    if (context_.run_one_for(timeout) == 0) throw std::runtime_error("no reply to SUBSCRIBE");
  }
}

Driver::~Driver() = default;

Result Driver::run(Instant start) {
  schedule_.emplace(options_, lane_, start);
  silent_since_ = start;
  send_due_batches(std::chrono::steady_clock::now());
  watch();
  context_.run();
  result_.elapsed = std::chrono::steady_clock::now() - start;
  result_.messages = pushes_received_ - subscribers_.size();
  return result_;
}

void Driver::send_due_batches(Instant now) {
  while (!idle_.empty() && !schedule_->over(now) && subscribers_keep_up()) {
    const Instant due = schedule_->next_due(now);
    if (due > now) return wake_at(due);
    const std::uint64_t requests = schedule_->take_batch();
    pushes_due_ += requests * subscribers_.size();
    idle_.front()->send_batch(requests, due);
    idle_.pop();
  }
  if (nothing_is_owed()) context_.stop();
}

void Driver::count_pushes(std::uint64_t pushes) {
  pushes_received_ += pushes;
  if (pushes_received_ > pushes_due_) throw WrongReply("a message for no request");
  silent_since_ = std::chrono::steady_clock::now();
  if (schedule_) send_due_batches(silent_since_);
}

// Publishers that ran far ahead would measure how fast the server fills its buffers.
bool Driver::subscribers_keep_up() const {
  const std::uint64_t pushes_in_flight_max =
      2 * clients_.size() * options_.pipeline * subscribers_.size();
  return pushes_due_ - pushes_received_ <= pushes_in_flight_max;
}

bool Driver::nothing_is_owed() const {
  return idle_.size() == clients_.size() && pushes_received_ == pushes_due_;
}

void Driver::wake_at(Instant due) {
  if (send_timer_set_) return;
  send_timer_set_ = true;
  send_timer_.expires_at(due);
  send_timer_.async_wait([this](const std::error_code&) {
    send_timer_set_ = false;
    send_due_batches(std::chrono::steady_clock::now());
  });
}

void Driver::watch() {
  watch_timer_.expires_after(std::chrono::milliseconds(100));
  watch_timer_.async_wait([this](const std::error_code&) {
    status_.replies += result_.latencies.count() - replies_reported_;
    replies_reported_ = result_.latencies.count();
    if (status_.failed) return context_.stop();

    const Instant now = std::chrono::steady_clock::now();
    if (nothing_is_owed()) silent_since_ = now;
    if (now - silent_since_ > options_.timeout) {
      throw std::runtime_error(fmt::format("no reply for {} s", options_.timeout.count()));
    }
    watch();
  });
}

}  // namespace spillway::bench
