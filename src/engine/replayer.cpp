#include "engine/replayer.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "commands/dispatcher.h"
#include "engine/checkpointer.h"
#include "engine/replay_cost.h"
#include "spillway/resp/reply_buffer.h"
#include "storage/aof/log_recovery.h"

namespace spillway {
namespace {

class Replayer {
 public:
  explicit Replayer(const ReplayParts& parts)
      : parts_(parts),
        warming_seconds_(replay_cost::of_warming(parts.directory.opening_state(),
                                                 parts.directory.store().usage().total_bytes,
                                                 parts.databases.resident_limit())) {}

  // Small commits are gathered, so that their cold keys can be read side by side.
  void add(std::string_view commands, const LogPosition& after) {
    constexpr std::size_t kGroupBytes = 256 * kKiB;
    position_ = after;
    if (gathered_.empty() && commands.size() >= kGroupBytes) return run(commands);
    gathered_.append(commands);
    if (gathered_.size() >= kGroupBytes) finish();
  }

  void finish() {
    run(gathered_.view());
    gathered_.clear();
  }

  LogTail tail() const { return tail_; }
  std::uint64_t commands() const { return commands_; }

 private:
  void run(std::string_view commands) {
    constexpr std::size_t kBatchRequests = 256;
    tail_.bytes += commands.size();
    now_ = parts_.services.clock.now();
    parts_.databases.ledger().open_commit = position_.commit;
    while (!commands.empty()) {
      const std::size_t bytes = batch_.parse(commands, kBatchRequests);
      if (bytes == 0 || batch_.protocol_error()) fail("a commit is not made of whole commands");
      commands.remove_prefix(bytes);
      for (std::size_t next = 0; next < batch_.size();) {
        for (const std::size_t end = prepare(next); next < end; ++next) execute(batch_[next]);
        parts_.databases.spill(parts_.databases.excess_bytes());
      }
      replies_.tail.clear();
    }
    keep_within_memory();
  }

  std::size_t prepare(std::size_t first) {
    const Fetcher::Plan plan = parts_.fetcher.look_ahead(batch_, first, session_.database, false);
    if (!plan.job) return std::max(plan.end, first + 1);
    const std::size_t end = parts_.fetcher.run(plan);
    const auto reads = static_cast<double>(parts_.databases.ledger().statistics.fetched_keys);
    if (reads * replay_cost::kRead > warming_seconds_ / 8) parts_.warmer.run();
    return end;
  }

  void execute(const Request& request) {
    const Arguments args = batch_.arguments(request);
    // These are for Redis. Here a commit is atomic as it is.
    if (args.size() == 1 && (args.is(0, "multi") || args.is(0, "exec"))) return;
    if (request.spec == nullptr) fail(quote(args.bytes(0).substr(0, 64)) + " is not a command");
    Unit unit(parts_.databases, nullptr, now_);
    CommandContext context(args, session_, writer_, unit, parts_.services);
    if (const std::optional<std::string> error = dispatch(*request.spec, context, 0)) {
      fail(fmt::format("{} was refused with {}", request.spec->name, quote(*error)));
    }
    ++tail_.commands;
    ++commands_;
  }

  // Only between commits, where the log position is exact.
  void keep_within_memory() {
    Databases& databases = parts_.databases;
    databases.pages().forget_passed();
    parts_.budget.measure(parts_.services.clock.instant());
    if (static_cast<double>(databases.ledger().dirty_bytes) >
        kDirtyShareMax * static_cast<double>(databases.resident_limit())) {
      Checkpoint checkpoint = databases.seal();
      checkpoint.state.log_position = position_;
      write_checkpoint(checkpoint, parts_.directory.store(), parts_.readers);
      databases.land(checkpoint);
      tail_ = {};
    }
    while (databases.tidy_some() || parts_.budget.relieve_some()) {
    }
  }

  [[noreturn]] void fail(std::string_view reason) const {
    throw StorageError(fmt::format("cannot replay incr file {} in {} before offset {}: {}",
                                   position_.file, parts_.directory.aof().path(""),
                                   position_.offset, reason));
  }

  const ReplayParts parts_;
  const double warming_seconds_;
  ByteBuffer gathered_;
  LogPosition position_;
  UnixMillis now_;
  RequestBatch batch_;
  Session session_;
  resp::IgnoredReplies replies_;
  resp::ReplyWriter writer_{replies_};
  LogTail tail_;
  std::uint64_t commands_ = 0;
};

}  // namespace

Replayed replay_log(const ReplayParts& parts) {
  const Instant start = parts.services.clock.instant();
  const StoreState& state = parts.directory.opening_state();
  parts.databases.ledger().usage.set_time(parts.services.clock.now());
  Replayer replayer(parts);
  const LogPosition end = recover_log(
      parts.directory.aof(), state.lineage, state.log_position,
      [&](std::string_view commands, const LogPosition& after) { replayer.add(commands, after); });
  replayer.finish();
  parts.directory.aof().remove_unlisted();
  parts.databases.ledger().statistics = {};
  if (replayer.commands() > 0) {
    spdlog::info("Replayed {} commands from the log in {:.2f} s", replayer.commands(),
                 std::chrono::duration<double>(parts.services.clock.instant() - start).count());
  }
  return {end, replayer.tail()};
}

}  // namespace spillway
