#include "engine/executor.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <string>
#include <utility>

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

}  // namespace

Executed Executor::execute(Client& client, const CommandSpec& spec, const Arguments& args,
                           UnixMillis now) {
  if (client.session.transaction && !spec.has(Flag::kNotQueued)) {
    queue(client, spec, args);
    return Executed::kDone;
  }

  const std::uint64_t start = client.replies.end();
  Unit unit(parts_.databases, &parts_.committer.builder(), now);
  unit.allow_retry(client.page_waits_ < kPageWaitsMax);
  if (client.page_waits_ > 0) unit.random_seed = client.random_seed_;
  Executed outcome = Executed::kDone;
  try {
    if (std::optional<Wait> wait = run(client, spec, args, unit)) [[unlikely]] {
      outcome = Executed::kBlocked;
      client.blocked_ = true;
      if (blocked_.any_key_changed()) serve_blocked(now);
      blocked_.add(client, spec, args, std::move(*wait));
    }
    client.page_waits_ = 0;
    ++parts_.statistics.commands;
  } catch (ColdPages& cold) {
    outcome = Executed::kAwaitsPages;
    take_back(client, start, unit);
    ++client.page_waits_;
    if (client.rehearsals_++ < kRehearsalsMax) {
      foresee_pages({parts_.databases, client.session, parts_.settings, parts_.server, now},
                    client.batch_, client.next_ + 1, client.prepared_end_, cold.pages);
    }
    parts_.page_fetcher.start(std::move(cold.pages),
                              [waiting = client.shared_from_this()] { waiting->resume(); });
  } catch (const OverdueFields&) {
    outcome = Executed::kUnfinished;
    take_back(client, start, unit);
  }
  depends_on_ = std::max(depends_on_, unit.depends_on());
  if (blocked_.any_key_changed()) serve_blocked(now);
  return outcome;
}

void Executor::reject(Client& client, const CommandSpec* spec, std::string_view error) {
  if (spec == exec_) {
    client.session.end_transaction();
    if (error.starts_with("ERR ")) error.remove_prefix(4);
    return reply_error(client, "EXECABORT Transaction discarded because of: " + std::string(error));
  }
  if (client.session.transaction) client.session.transaction->spoiled = true;
  reply_error(client, error);
}

void Executor::tick() {
  if (blocked_.size() == 0) return;
  const UnixMillis now = parts_.clock.now();
  blocked_.note_time(now);
  serve_blocked(now);
  while (const std::shared_ptr<Client> client = blocked_.take_timed_out(now)) {
    client->writer_.null_array();
    unblock(*client);
  }
}

void Executor::queue(Client& client, const CommandSpec& spec, const Arguments& args) {
  if (spec.has(Flag::kNoMulti)) {
    return reject(client, &spec, "ERR Command not allowed inside a transaction");
  }
  Transaction& transaction = *client.session.transaction;
  if (!transaction.spoiled) transaction.add(spec, args);
  if (transaction.bytes() > parts_.settings.client_query_buffer_bytes) {
    spdlog::warn("Closing client {}: its transaction exceeds client-query-buffer-limit",
                 client.session.id);
    client.session.end_transaction();
    client.session.closing = true;
    return;
  }
  ++parts_.statistics.commands;
  client.writer_.status("QUEUED");
}

std::optional<Wait> Executor::run(Client& client, const CommandSpec& spec, const Arguments& args,
                                  Unit& unit) {
  std::optional<Wait> wait;
  CommandContext context(args, client.session, client.writer_, unit, parts_.settings,
                         parts_.server);
  context.allow_blocking(wait);
  if (const std::optional<std::string> error = dispatch(spec, context)) [[unlikely]] {
    reply_error(client, *error);
  }
  parts_.committer.builder().end_unit();
  if (unit.edits() > 0) parts_.databases.ledger().page_visits += weigh_visits(unit.pages_met());
  return wait;
}

void Executor::take_back(Client& client, std::uint64_t start, Unit& unit) const {
  client.replies.take_back(start);
  client.random_seed_ = unit.random_seed;
  parts_.committer.builder().end_unit();
  unit.uncount();
}

void Executor::serve_blocked(UnixMillis now) {
  CommitBuilder& log = parts_.committer.builder();
  const auto type_of = [&](std::uint32_t database,
                           std::string_view name) -> std::optional<ValueType> {
    try {
      Unit unit(parts_.databases, &log, now);
      const Key key = unit.find(database, name, Lookup::kPeek);
      log.end_unit();
      if (key.exists()) return key.type();
    } catch (const StorageError& error) {
      spdlog::error("Serving blocked clients failed: {}", error.what());
    }
    return std::nullopt;
  };
  blocked_.serve(type_of, [&](Client& client, const CommandSpec& spec, const Arguments& args) {
    const std::uint64_t start = client.replies.end();
    Unit unit(parts_.databases, &log, now);
    std::optional<Wait> wait = run(client, spec, args, unit);
    if (!wait) {
      parts_.committer.hold(client, start, unit.depends_on());
      unblock(client);
    }
    return wait;
  });
}

void Executor::unblock(Client& client) {
  client.blocked_ = false;
  unblocked_.push_back(client.shared_from_this());
}

void Executor::reply_error(Client& client, std::string_view error) const {
  ++parts_.statistics.error_replies;
  client.writer_.error(error);
}

}  // namespace spillway
