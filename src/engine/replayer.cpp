#include "engine/replayer.h"

#include <fmt/core.h>

#include "engine/checkpointer.h"
#include "engine/log_runner.h"
#include "engine/replay_cost.h"
#include "storage/aof/log_recovery.h"

namespace spillway {
namespace {

class Replayer {
 public:
  explicit Replayer(const ReplayParts& parts)
      : parts_(parts),
        warming_seconds_(replay_cost::of_warming(parts.directory.opening_state(),
                                                 parts.directory.store().usage().total_bytes,
                                                 parts.databases.resident_limit())),
        runner_(
            parts.databases, parts.fetcher, parts.services,
            [this](const LogRunner::Failure& failure) {
              fail(fmt::format("{} was refused with {}", quote(failure.args.bytes(0).substr(0, 64)),
                               quote(failure.error)));
            }) {
    runner_.after_reads = [this] { warm_if_cheaper(); };
  }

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
    tail_.bytes += commands.size();
    parts_.databases.ledger().open_commit = position_.commit;
    try {
      const std::size_t ran = runner_.run(commands);
      tail_.commands += ran;
      commands_ += ran;
    } catch (const ProtocolError&) {
      fail("a commit is not made of whole commands");
    }
    keep_within_memory();
  }

  void warm_if_cheaper() const {
    const auto reads = static_cast<double>(parts_.databases.ledger().statistics.fetched_keys);
    if (reads * replay_cost::kRead > warming_seconds_ / 8) parts_.warmer.run();
  }

  // Only between commits, where the log position is exact.
  void keep_within_memory() {
    Databases& databases = parts_.databases;
    if (static_cast<double>(databases.ledger().dirty_bytes) >
        kDirtyShareMax * static_cast<double>(databases.resident_limit())) {
      Checkpoint checkpoint = databases.seal();
      checkpoint.state.log_position = position_;
      write_checkpoint(checkpoint, parts_.directory.store(), parts_.readers);
      databases.land(checkpoint);
      tail_ = {};
    }
    relieve_memory(databases, parts_.budget, parts_.services.clock.instant());
  }

  [[noreturn]] void fail(std::string_view reason) const {
    throw StorageError(fmt::format("cannot replay incr file {} in {} before offset {}: {}",
                                   position_.file, parts_.directory.aof().path(""),
                                   position_.offset, reason));
  }

  const ReplayParts parts_;
  const double warming_seconds_;
  LogRunner runner_;
  ByteBuffer gathered_;
  LogPosition position_;
  LogTail tail_;
  std::uint64_t commands_ = 0;
};

}  // namespace

Replayed replay_log(const ReplayParts& parts) {
  const StoreState& state = parts.directory.opening_state();
  parts.databases.ledger().usage.set_time(parts.services.clock.now());
  Replayer replayer(parts);
  const LogPosition end = recover_log(
      parts.directory.aof(), state.lineage, state.log_position,
      [&](std::string_view commands, const LogPosition& after) { replayer.add(commands, after); });
  replayer.finish();
  parts.directory.aof().remove_unlisted();
  parts.databases.ledger().statistics = {};
  return {end, replayer.tail(), replayer.commands()};
}

}  // namespace spillway
