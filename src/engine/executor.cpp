#include "engine/executor.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include "commands/client/tracking.h"
#include "commands/dispatcher.h"
#include "engine/rehearsal.h"

namespace spillway {
namespace {

// After this many, a command reads the rest of its pages itself.
constexpr std::size_t kPageWaitsMax = 16;
// Each finds the next level of the trees, or the next index.
constexpr std::size_t kRehearsalsMax = 6;

// A command that meets many pages is likely to go through them, and not just to pass by.
std::size_t weigh_visits(std::size_t pages) {
  constexpr std::size_t kPassedPagesMax = 256;
  constexpr std::size_t kWalkWeight = 10;
  return pages <= kPassedPagesMax ? pages : kWalkWeight * pages;
}

bool is_short_read(const CommandSpec& spec, CommandContext& context, std::uint64_t reply_bytes) {
  return spec.has(Flag::kFast) && spec.has(Flag::kReadOnly) && context.args().size() <= 3 &&
         reply_bytes <= kKiB && context.unit().pages_met() == 0;
}

// Takes back the reply to a request, from `start` on, if the client wants none.
void apply_reply_mode(Client& client, std::uint64_t start) {
  ReplyMode& mode = client.session.reply_mode;
  if (mode == ReplyMode::kOn) return;
  client.replies.take_back(start);
  if (mode == ReplyMode::kSkip) mode = ReplyMode::kOn;
  if (mode == ReplyMode::kSkipNext) mode = ReplyMode::kSkip;
}

}  // namespace

Executed Executor::execute(Client& client, const CommandSpec& spec, const Arguments& args,
                           UnixMillis now) {
  client.session.last_command = &spec;
  if (&spec != timed_) settle_timing();
  if (!client.session.transaction || spec.has(Flag::kNotQueued))
    return attempt(client, spec, args, now);
  queue(client, spec, args);
  return Executed::kDone;
}

void Executor::reject(Client& client, const CommandSpec* spec, std::string_view error) {
  const std::uint64_t start = client.replies.end();
  client.session.last_command = spec;
  if (spec != nullptr) activity_.note_rejection(*spec);
  if (spec == exec_) {
    client.session.end_transaction();
    if (error.starts_with("ERR ")) error.remove_prefix(4);
    reply_error(client, "EXECABORT Transaction discarded because of: " + std::string(error));
  } else {
    if (client.session.transaction) client.session.transaction->spoiled = true;
    reply_error(client, error);
  }
  apply_reply_mode(client, start);
}

void Executor::set_aside(absl::FunctionRef<void()> serve) {
  const auto kept =
      std::tuple(take_dependency(), last_tick_, std::exchange(sessions_.running, nullptr));
  serve();
  std::tie(depends_on_, last_tick_, sessions_.running) = kept;
}

bool Executor::interrupt(Client& client, std::string_view error) {
  const BlockedClients::Request* const request = blocked_.find(client);
  if (request == nullptr) return false;
  const std::uint64_t start = client.replies.end();
  const std::vector<std::string_view> words(request->wait.words.begin(), request->wait.words.end());
  if (!error.empty()) {
    reply_error(client, error);
  } else if (request->wait.polled) {
    // Where it may not block, it answers as things stand.
    Unit unit(parts_.databases, nullptr, parts_.services.clock.now());
    CommandContext context(Arguments(words), client.session, client.writer_, unit, parts_.services);
    dispatch(*request->spec, context, start);
  } else {
    client.writer_.null_array();
  }
  activity_.note_call(client.session, *request->spec, Arguments(words), Origin::kClient, 0,
                      !error.empty());
  apply_reply_mode(client, start);
  unblock(client);
  blocked_.remove(client);
  return true;
}

void Executor::interrupt_writers(std::string_view error) {
  for (const auto& [id, session] : sessions_.by_id) {
    auto& client = static_cast<Client&>(*session->link);
    const BlockedClients::Request* const request = blocked_.find(client);
    if (request == nullptr || request->spec->has(Flag::kReadOnly)) continue;
    interrupt(client, error);
    session->closing = true;
  }
}

void Executor::tick() {
  if (blocked_.size() == 0) return;
  const UnixMillis now = parts_.services.clock.now();
  if (!parts_.admission.pausing()) blocked_.note_time(now);
  serve_blocked(now);
  blocked_.poll([&](Client& client, const CommandSpec& spec, const Arguments& args) {
    return retry(client, spec, args, now);
  });
  while (Client* const client = blocked_.timed_out(now)) interrupt(*client, {});
}

void Executor::queue(Client& client, const CommandSpec& spec, const Arguments& args) {
  if (spec.has(Flag::kNoMulti)) {
    return reject(client, &spec, "ERR Command not allowed inside a transaction");
  }
  Transaction& transaction = *client.session.transaction;
  if (!transaction.spoiled) transaction.add(spec, args);
  if (transaction.bytes() > parts_.services.settings.client_query_buffer_bytes &&
      client.session.role != Role::kPrimary) {
    spdlog::warn("Closing client {}: its transaction exceeds client-query-buffer-limit",
                 client.session.id);
    ++parts_.statistics.input_limit_disconnections;
    client.session.end_transaction();
    client.session.closing = true;
    return;
  }
  const std::uint64_t start = client.replies.end();
  client.writer_.status("QUEUED");
  apply_reply_mode(client, start);
}

Executed Executor::attempt(Client& client, const CommandSpec& spec, const Arguments& args,
                           UnixMillis now) {
  const std::uint64_t start = client.replies.end();
  // Beside a unit that is under way, nothing may be logged.
  Unit unit(parts_.databases, parts_.admission.busy.empty() ? &parts_.committer.builder() : nullptr,
            now);
  unit.allow_retry(client.page_waits_ < kPageWaitsMax);
  unit.leaves_usage = client.session.no_touch && spec.name != "touch";
  if (client.session.role == Role::kPrimary) unit.follow();
  guard_expiry(unit, spec.flags);
  if (client.page_waits_ > 0) unit.random_seed = client.random_seed_;
  CommandContext context(args, client.session, client.writer_, unit, parts_.services);
  Executed outcome = Executed::kDone;
  begin_reply(client);
  try {
    run(client, spec, context, start, wait_);
    note_run(spec, context);
    client.page_waits_ = 0;
  } catch (ColdPages& cold) {
    outcome = Executed::kAwaitsPages;
    take_back(client, start, unit);
    ++client.page_waits_;
    if (client.rehearsals_++ < kRehearsalsMax && parts_.admission.unhindered(client.session)) {
      foresee_pages({parts_.databases, client.session, parts_.services, now}, client.batch_,
                    client.next_ + 1, client.prepared_end_, cold.pages);
    }
    parts_.page_fetcher.start(std::move(cold.pages),
                              [waiting = client.shared_from_this()] { waiting->resume(); });
  } catch (const OverdueFields&) {
    outcome = Executed::kUnfinished;
    take_back(client, start, unit);
  }
  end_reply(client);
  depends_on_ = std::max(depends_on_, unit.depends_on());
  if (wait_) [[unlikely]] {
    client.blocked_ = true;
    serve_ready(now);
    blocked_.add(client, spec, args, *std::exchange(wait_, std::nullopt));
    return Executed::kBlocked;
  }
  return outcome;
}

void Executor::run(Client& client, const CommandSpec& spec, CommandContext& context,
                   std::uint64_t start, std::optional<Wait>& wait) {
  const std::uint64_t& reads = parts_.databases.ledger().statistics.blocking_reads;
  const std::uint64_t earlier_reads = reads;
  context.allow_blocking(wait);
  // The last flag rules out scripts, since no exception may pass through Lua.
  const Flag flags = effective_flags(client, spec);
  client.replies.stops_command = has_any(flags, Flag::kReadOnly) &&
                                 !has_any(flags, Flag::kWrite | Flag::kMayWrite | Flag::kNoScript);
  const std::optional<std::string> error = dispatch(spec, context, start);
  if (error) [[unlikely]] {
    reply_error(client, *error);
  } else if (context.failed()) [[unlikely]] {
    client.note_fault("one of its commands has failed");
  }
  if (parts_.admission.busy.empty()) parts_.committer.builder().end_unit();
  if (const Unit& unit = context.unit(); unit.edits() > 0) {
    Ledger& ledger = parts_.databases.ledger();
    ledger.page_visits += weigh_visits(unit.pages_met());
    ledger.changes += unit.edits();
    client.session.written_commit = ledger.open_commit;
  }
  if (wait) return;

  // Reading the clock would add a tenth to such a call.
  const bool quick = &spec == timed_ && !error && reads == earlier_reads &&
                     is_short_read(spec, context, client.replies.end() - start);
  if (!quick || !activity_.note_quick_call(spec)) {
    const Ticks duration = activity_.has_untimed_calls() ? activity_.share_time(lap(), 1) : lap();
    activity_.note_call(client.session, spec, context.args(), Origin::kClient, duration,
                        error || context.failed());
    timed_ = &spec;
  }
  if (client.session.reply_mode == ReplyMode::kOn) return;
  // What confirms a subscription is a push, and so is sent in any mode.
  const bool pushed = !error && spec.has(Flag::kPubSub) && spec.has(Flag::kWhileSubscribed);
  apply_reply_mode(client, pushed ? client.replies.end() : start);
}

inline void Executor::guard_expiry(Unit& unit, Flag flags) const {
  if (!parts_.admission.suspends_expiry() || unit.replaying()) return;
  // What may write to an overdue key must delete it first, or its log would not replay.
  const bool may_write = !parts_.services.settings.replica_read_only &&
                         !parts_.admission.holds_writes() && !has_any(flags, Flag::kReadOnly);
  if (!may_write) unit.hide_overdue();
}

void Executor::take_back(Client& client, std::uint64_t start, Unit& unit) const {
  client.replies.take_back(start);
  client.random_seed_ = unit.random_seed;
  parts_.committer.builder().end_unit();
  unit.uncount();
}

void Executor::begin_reply(Client& client) const {
  client.replying_ = true;
  sessions_.running = &client.session;
}

void Executor::end_reply(Client& client) const {
  client.replying_ = client.replies.stops_command = false;
  sessions_.running = nullptr;
  if (client.later_pushes_.empty()) return;
  parts_.committer.hold_push(client);
  client.replies.tail.append(std::exchange(client.later_pushes_, {}).view());
}

void Executor::serve_blocked(UnixMillis now) {
  if (!parts_.admission.busy.empty()) return;
  CommitBuilder& log = parts_.committer.builder();
  const auto type_of = [&](std::uint32_t database,
                           std::string_view name) -> std::optional<ValueType> {
    try {
      Unit unit(parts_.databases, &log, now);
      guard_expiry(unit, Flag::kReadOnly);
      const Key key = unit.find(database, name, Lookup::kPeek);
      log.end_unit();
      if (key.exists()) return key.type();
    } catch (const StorageError& error) {
      spdlog::error("Serving blocked clients failed: {}", error.what());
    }
    return std::nullopt;
  };
  blocked_.serve(type_of, [&](Client& client, const CommandSpec& spec, const Arguments& args) {
    return retry(client, spec, args, now);
  });
}

std::optional<Wait> Executor::retry(Client& client, const CommandSpec& spec, const Arguments& args,
                                    UnixMillis now) {
  const std::uint64_t start = client.replies.end();
  Unit unit(parts_.databases, &parts_.committer.builder(), now);
  guard_expiry(unit, spec.flags);
  CommandContext context(args, client.session, client.writer_, unit, parts_.services);
  std::optional<Wait> wait;
  start_timing();
  begin_reply(client);
  // Its user's rules may have changed while it waited.
  if (const auto error =
          parts_.services.access->refusal(client.session, spec, args, Origin::kClient)) {
    reject(client, &spec, *error);
  } else {
    run(client, spec, context, start, wait);
  }
  end_reply(client);
  if (wait) return wait;
  // The change that woke it has made the table forget that it read the key.
  if (client.session.tracking) {
    parts_.services.tracking->note_command(client.session, spec, args, Origin::kClient);
  }
  parts_.committer.hold(client, start, unit.depends_on());
  unblock(client);
  return std::nullopt;
}

void Executor::unblock(Client& client) {
  client.blocked_ = false;
  client.session.active_at = parts_.services.clock.now();
  unblocked_.push_back(client.shared_from_this());
}

void Executor::reply_error(Client& client, std::string_view error) const {
  activity_.note_error(error);
  client.note_fault(error);
  client.writer_.error(error);
}

}  // namespace spillway
