#include "engine/scheduler.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "commands/command_table.h"
#include "keyspace/keyspace_scan.h"

namespace spillway {
namespace {

// Enough for cache misses to overlap, and few enough for the entries to stay in the cache.
constexpr std::size_t kBatchRequests = 64;
// Above what a fetch brings in, so that a batch does not spill its own keys before they are used.
constexpr std::size_t kExcessBytesMax = 4 * kMiB;
constexpr std::size_t kTurnReplyBytes = 512 * kKiB;
// The blind writes that a count settles by itself. More are left to a checkpoint.
constexpr std::size_t kOnTheSpotMax = 64;

// A web page can make a browser send these to a loopback port, with commands in the body.
bool is_http(const Arguments& args) { return args.is(0, "post") || args.is(0, "host:"); }

// Whether it may change a setting, or take long enough for the time to be read again.
bool unsettles(const CommandSpec& spec) {
  return !spec.has(Flag::kFast) && (spec.keys[0].first == 0 || spec.has(Flag::kMayWrite));
}

}  // namespace

Served Scheduler::serve(Client& client) {
  // The replies to requests that ran together leave together, in one packet.
  const std::uint64_t start = client.replies.end();
  client.being_served_ = true;
  Served served = run_requests(client, start + kTurnReplyBytes);
  parts_.executor.settle_timing();
  parts_.roster.limit_output(client);
  if (client.session.closing) served = Served::kFinished;
  client.being_served_ = false;
  const CommitNumber dependency = parts_.executor.take_dependency();
  if (client.session.role != Role::kPrimary) parts_.committer.hold(client, start, dependency);
  if (client.replies.tail.size() > resp::ReplySink::kTailBytesMax) client.replies.retire_tail();
  parts_.committer.advance(/*more_to_come=*/true);
  if (parts_.databases.excess_bytes() > 0) parts_.databases.spill(kExcessBytesMax / 8);
  return served;
}

bool Scheduler::resume_parked() {
  const auto resume = [](Clients& parked) {
    for (const std::shared_ptr<Client>& client : std::exchange(parked, {})) client->resume();
  };
  if (!awaiting_gate_.empty() && (parts_.gate.open() || parts_.checkpointer.failure())) {
    resume(awaiting_gate_);
  }
  resume(awaiting_counts_);
  if (awaiting_counts_.empty()) resume(behind_counts_);
  resume(awaiting_turn_);
  std::optional<Pause>& pause = parts_.services.sessions->pause;
  if (pause && parts_.services.clock.now() >= pause->end) pause.reset();
  std::erase_if(paused_, [](const auto& client) { return client->session.closing; });
  if (!parts_.admission.pausing()) resume(paused_);
  parts_.executor.tick();
  Clients unblocked = parts_.executor.take_unblocked();
  resume(unblocked);
  return !awaiting_turn_.empty() || parts_.executor.any_unblocked();
}

Served Scheduler::run_requests(Client& client, std::uint64_t yield_at) {
  client.paused_ = false;
  while (!client.session.closing && !client.replies.overflowed() &&
         (!stopped_ || client.session.role == Role::kReplica)) {
    if (client.next_ == client.batch_.size()) {
      if (const std::optional<std::string>& error = client.batch_.protocol_error()) {
        parts_.executor.reject(client, nullptr, "ERR Protocol error: " + *error);
        client.session.closing = true;
      } else if (!parse_batch(client)) {
        return Served::kNeedsInput;
      }
    } else if (client.replies.end() >= yield_at) {
      // What was fetched for the rest may spill meanwhile.
      client.prepared_end_ = client.next_;
      return Served::kYielded;
    } else if (!(client.next_ < client.prepared_end_ ? run_prepared(client, yield_at)
                                                     : prepare(client))) {
      return client.blocked_ || client.paused_ ? Served::kBlocked : Served::kWaiting;
    }
  }
  return Served::kFinished;
}

bool Scheduler::parse_batch(Client& client) const {
  const bool primary = client.session.role == Role::kPrimary;
  if (primary) note_done(client, client.batch_bytes_);
  client.noted_bytes_ = 0;
  client.input.consume(client.batch_bytes_);
  client.batch_.parser().limit_bulk_bytes(primary ? 2 * kGiB
                                                  : parts_.services.settings.proto_max_bulk_bytes);
  // What follows a password is no longer bound by a stranger's limits.
  const bool stranger = parts_.admission.awaits_password(client.session);
  client.batch_.parser().distrust(stranger);
  client.batch_bytes_ = client.batch_.parse(client.input.view(), stranger ? 1 : kBatchRequests,
                                            primary ? nullptr : &parts_.names);
  client.session.batches += client.batch_bytes_ > 0 ? 1 : 0;
  client.next_ = client.prepared_end_ = client.rehearsals_ = 0;
  return client.batch_bytes_ > 0 || client.batch_.protocol_error();
}

void Scheduler::note_done(Client& client, std::size_t end_byte) {
  const std::size_t start = std::exchange(client.noted_bytes_, end_byte);
  client.note_done(client.input.view().substr(start, end_byte - start));
}

bool Scheduler::park(Client& client, Clients& parked) {
  client.prepared_end_ = client.next_;
  parked.push_back(client.shared_from_this());
  return false;
}

bool Scheduler::prepare(Client& client) {
  // Nothing that needs it is let run.
  if (!parts_.admission.busy.empty() || parts_.admission.awaits_password(client.session))
      [[unlikely]] {
    client.prepared_end_ = client.next_ + 1;
    return true;
  }
  const Preparation preparation = client.batch_[client.next_].preparation;
  if (preparation > Preparation::kNothing) {
    const bool ready = preparation == Preparation::kKeyCounts
                           ? prepare_key_counts(client)
                           : prepare_scan_order(client, preparation);
    if (ready) client.prepared_end_ = client.next_ + 1;
    return ready;
  }

  // While someone waits for exact counts, no write is blind, or the wait might never end.
  const Fetcher::Plan plan = parts_.fetcher.look_ahead(
      client.batch_, client.next_, client.session.database, !awaiting_counts_.empty());
  if (!plan.job) {
    client.prepared_end_ = plan.end;
    return true;
  }
  parts_.fetcher.start(plan, [waiting = client.shared_from_this()](std::size_t ready_end) {
    waiting->prepared_end_ = ready_end;
    waiting->resume();
  });
  return false;
}

bool Scheduler::prepare_key_counts(Client& client) {
  std::size_t open = 0;
  bool sealed = false;
  for (const std::uint32_t index : parts_.databases.in_use()) {
    open += parts_.databases.at(index).unsettled_open();
    sealed = sealed || parts_.databases.at(index).has_unsettled_sealed();
  }
  if ((open <= kOnTheSpotMax && !sealed) || parts_.checkpointer.failure()) return true;
  if (open > kOnTheSpotMax) parts_.checkpointer.request();
  return park(client, awaiting_counts_);
}

bool Scheduler::prepare_scan_order(Client& client, Preparation preparation) {
  constexpr std::size_t kSliceChanges = 16384;
  Keyspace& keyspace = parts_.databases.at(client.session.database);
  if (preparation == Preparation::kScanOrderIfCold && keyspace.cold().keys == 0) return true;
  return order_pending_changes(keyspace, kSliceChanges) || park(client, awaiting_turn_);
}

bool Scheduler::run_prepared(Client& client, std::uint64_t yield_at) {
  const UnixMillis now = client.session.active_at = parts_.services.clock.now();
  parts_.executor.start_timing();
  Databases& databases = parts_.databases;
  databases.ledger().usage.set_time(now);
  // The gate is asked again only when the writes have grown by much.
  std::size_t admitted_bytes = 0;
  while (client.next_ < client.prepared_end_ && client.replies.end() < yield_at) {
    const Request& request = client.batch_[client.next_];
    // A fetch may stop short of so many keys, and the rest would be written blind.
    if (request.word_count > kOnTheSpotMax && request.preparation == Preparation::kNothing &&
        !awaiting_counts_.empty()) [[unlikely]] {
      return park(client, behind_counts_);
    }
    const Arguments args = client.batch_.arguments(request);
    if (request.spec == nullptr) [[unlikely]] {
      ++client.next_;
      reject_unknown(client, request);
      break;
    }
    const Verdict verdict = admit(client, *request.spec, args, admitted_bytes);
    if (verdict == Verdict::kParked) return false;
    if (verdict == Verdict::kRejected) {
      ++client.next_;
      continue;
    }

    const Executed outcome = parts_.executor.execute(client, *request.spec, args, now);
    // First, since an element given to a client that is going would be lost.
    if (parts_.roster.any_dismissed()) parts_.roster.close_dismissed();
    parts_.executor.serve_ready(now);
    if (outcome == Executed::kUnfinished) [[unlikely]] {
      return park(client, awaiting_gate_);
    }
    if (outcome != Executed::kAwaitsPages) ++client.next_;
    if (outcome == Executed::kDone && client.session.role == Role::kPrimary)
      note_done(client, request.end_byte);
    if (outcome != Executed::kDone) [[unlikely]] {
      // What was fetched for the rest may spill in a long wait.
      if (outcome == Executed::kBlocked) client.prepared_end_ = client.next_;
      return false;
    }
    if (databases.excess_bytes() > kExcessBytesMax) databases.spill(kExcessBytesMax);
    if (client.session.closing || (unsettles(*request.spec) && !client.session.transaction)) break;
  }
  return true;
}

std::size_t Scheduler::next_request_bytes(const Client& client) {
  if (client.session.transaction) return client.session.transaction->bytes();
  const std::size_t start = client.next_ > 0 ? client.batch_[client.next_ - 1].end_byte : 0;
  return client.batch_[client.next_].end_byte - start;
}

Scheduler::Verdict Scheduler::admit(Client& client, const CommandSpec& spec, const Arguments& args,
                                    std::size_t& admitted_bytes) {
  const Flag flags = parts_.executor.effective_flags(client, spec);
  const std::size_t written = parts_.databases.ledger().dirty_bytes;
  const bool writes = has_any(flags, Flag::kWrite | Flag::kMayWrite);
  const std::size_t bytes = writes ? next_request_bytes(client) : 0;
  const bool gated = writes && written + bytes >= admitted_bytes;
  if (!gated && parts_.admission.unhindered(client.session)) return Verdict::kRun;

  if (const auto error = parts_.admission.refusal(client.session, spec, args, flags)) {
    parts_.executor.reject(client, &spec, *error);
    return Verdict::kRejected;
  }
  client.paused_ = parts_.admission.paused(client.session, spec, args);
  if (client.paused_) {
    client.session.last_command = &spec;
    park(client, paused_);
    return Verdict::kParked;
  }
  if (!gated || spec.has(Flag::kPubSub)) return Verdict::kRun;
  // A primary's write cannot be refused, and waits instead.
  const bool primary = client.session.role == Role::kPrimary;
  const bool grows = has_any(flags, Flag::kDenyOom);
  const std::optional<std::string> too_large =
      parts_.gate.refusal_of_size(bytes, grows && !primary);
  if (too_large && !primary) {
    parts_.executor.reject(client, &spec, *too_large);
    return Verdict::kRejected;
  }
  const bool refused =
      too_large || parts_.gate.refusal(primary && grows, !primary && only_deletes_keys(spec));
  // A script may only read, and learns of a refusal from its first write.
  if (refused && !primary) return Verdict::kRun;
  if (refused || !parts_.gate.open()) {
    ++parts_.statistics.write_pauses;
    park(client, awaiting_gate_);
    return Verdict::kParked;
  }
  if (!parts_.gate.disk_short()) admitted_bytes = written + 64 * kKiB;
  return Verdict::kRun;
}

void Scheduler::reject_unknown(Client& client, const Request& request) const {
  const Arguments args = client.batch_.arguments(request);
  if (request.hidden) return parts_.executor.reject(client, nullptr, unknown_command(args));
  if (is_http(args)) {
    spdlog::warn("Closing a client that speaks HTTP, which may be an attack through a web page");
    client.session.closing = true;
    return;
  }
  const Command* const command = identify_command(args);
  parts_.executor.reject(client, command != nullptr ? command->spec : nullptr,
                         explain_refusal(args));
}

}  // namespace spillway
