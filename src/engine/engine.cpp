#include "engine/engine.h"

#include <absl/cleanup/cleanup.h>
#include <spdlog/spdlog.h>

#include <chrono>
#include <cstdint>
#include <utility>

#include "commands/client/tracking.h"
#include "commands/pubsub/keyspace_events.h"
#include "engine/components.h"
#include "engine/control.h"
#include "engine/info.h"
#include "engine/observation.h"

namespace spillway {
namespace {

void log_recovery(Components& parts) {
  std::uint64_t keys = 0;
  for (const StoredDatabase& database : parts.directory.opening_state().databases) {
    keys += database.counts.keys;
  }
  if (keys == 0 && parts.replayed.commands == 0) return spdlog::info("The database is empty");
  const std::chrono::duration<double> time = parts.clock.instant() - parts.started_at;
  spdlog::info("Recovered in {:.2f} s: {} keys in a store of {} MiB, then {} commands from the log",
               time.count(), keys, parts.keeper.usage().total_bytes / kMiB,
               parts.replayed.commands);
}

}  // namespace

Engine::Engine(Settings settings, FileSystem& files, const Clock& clock, Host& host)
    : control_(make_control(parts_)),
      parts_(std::make_unique<Components>(std::move(settings), files, clock, host, *control_)) {
  parts_->databases.events = parts_->services.events.get();
  parts_->databases.await_checkpoint = [this] { parts_->checkpointer.await_attempt(); };
  parts_->keeper.note_checkpoint(parts_->directory.opening_state());
  log_recovery(*parts_);
  parts_->warmer.start();
  take_turn();
}

// The readers' tasks use parts that are built after them, and a checkpoint uses the readers.
Engine::~Engine() {
  parts_->checkpointer.abandon();
  parts_->readers.stop();
  parts_->roster.remove_all();
  parts_->mailbox.discard_posted();
}

const Settings& Engine::settings() const { return parts_->settings; }
ReplyRoom& Engine::reply_room() { return parts_->reply_room; }
TrafficStatistics& Engine::statistics() { return parts_->statistics; }
const Services& Engine::services() const { return parts_->services; }
void Engine::admit(Client& client) { parts_->roster.add(client); }
Served Engine::serve(Client& client) { return parts_->scheduler.serve(client); }
void Engine::forget(Client& client) { parts_->roster.remove(client); }
void Engine::request_stop() { parts_->replication.begin_stop(/*urgent=*/false); }
bool Engine::shutting_down() const { return parts_->replication.ready_to_stop(); }

std::future<Observation> Engine::observe() {
  const auto task = std::make_shared<std::packaged_task<Observation()>>(
      [this] { return take_observation(*parts_); });
  std::future<Observation> observation = task->get_future();
  parts_->mailbox.post([task] { (*task)(); });
  return observation;
}

bool Engine::take_turn() {
  Components& parts = *parts_;
  parts.committer.advance(/*more_to_come=*/false);
  if (!parts.admission.busy.empty()) return false;
  parts.mailbox.run_posted();

  const Instant now = parts.clock.instant();
  if (now >= parts.next_tick) {
    parts.next_tick = now + kTickPeriod / 2;
    parts.databases.ledger().usage.set_time(parts.clock.now());
    parts.keeper.tick(
        now, parts.rewriter.busy() || parts.saver.busy() || parts.replication.writing_file(),
        parts.checkpointer.writes_paused(now));
    parts.budget.fit_cache(parts.keeper.usage());
    parts.budget.measure(now);
    parts.gauges.tick(now);
    parts.rewriter.tick();
    parts.saver.tick();
    parts.pinner.tick();
    parts.reply_room.memory_bytes_max = parts.budget.buffer_bytes();
    parts.reply_room.memory_bytes_without_disk = parts.budget.total_bytes() / 2;
    if (parts.keeper.take_news()) parts.reply_room.spare_disk_bytes = parts.gate.spool_bytes();
    parts.databases.ledger().spare_disk_bytes = parts.gate.spare_disk_bytes();
  }
  parts.keeper.follow_log(now, parts.log.file_bytes());

  if (now >= parts.next_patrol) {
    parts.next_patrol = now + 10 * kTickPeriod;
    parts.roster.patrol();
  }
  parts.roster.close_dismissed();

  parts.databases.pages().forget_passed();
  bool more = parts.databases.tidy_some();
  if (!more) parts.warmer.advance();
  Activity& activity = *parts.services.activity;
  more |= activity.timed("eviction-cycle", [&] { return parts.budget.relieve_some(); });
  activity.timed("checkpoint", [&] { parts.checkpointer.advance(now); });
  parts.gate.update(now);
  // Before the parked writers, who would take all the room that the gate gives.
  parts.expirer.suspended = parts.admission.suspends_expiry() || parts.scheduler.stopped();
  more |= parts.gate.open() &&
          activity.timed("expire-cycle", [&] { return parts.expirer.expire_some(); });
  more |= parts.scheduler.resume_parked();
  parts.services.tracking->tick();
  more |= parts.replication.advance(now);
  parts.committer.advance(/*more_to_come=*/false);
  const bool syncing = parts.settings.appendfsync == FsyncPolicy::kAlways;
  return more || parts.databases.releasing() || (syncing && parts.committer.worth_polling());
}

void Engine::close() {
  Components& parts = *parts_;
  parts.scheduler.stop();
  parts.committer.submit();
  parts.replication.stop();
  const absl::Cleanup finish_log = [&] {
    parts.log.finish();
    parts.committer.advance(/*more_to_come=*/false);
  };
  parts.checkpointer.finish();
  parts.saver.cancel();
  // Only a log without a base needs its rewrite: Redis could not load it otherwise.
  const bool needs_base = parts.settings.appendonly && !parts.directory.aof().complete();
  if (!needs_base) parts.rewriter.cancel();
  if (needs_base && !parts.rewriter.busy()) parts.rewriter.request();
  parts.checkpointer.checkpoint_everything();
  parts.rewriter.finish();
  if (parts.saves_at_stop && !parts.settings.save_rules.empty()) control_->save_before_stop(true);
}

}  // namespace spillway
