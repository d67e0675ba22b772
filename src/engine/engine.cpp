#include "engine/engine.h"

#include <absl/cleanup/cleanup.h>

#include <utility>

#include "engine/components.h"
#include "engine/info.h"
#include "engine/logging.h"

namespace spillway {

class Engine::Control final : public ServerControl {
 public:
  explicit Control(const std::unique_ptr<Components>& parts) : parts_(parts) {}

  void reconfigure(const Settings& settings) override {
    parts_->settings = settings;
    parts_->databases.configure(settings);
    parts_->budget.set_maxmemory(settings.maxmemory_bytes);
    parts_->log.set_policy(settings.appendfsync);
    set_log_level(settings.loglevel);
    parts_->rewriter.tick();
  }

  void reset_statistics() override {
    parts_->statistics = {};
    parts_->databases.ledger().statistics = {};
  }

  std::string info(const std::vector<std::string>& sections, Unit& unit) override {
    return report_info(*parts_, sections, unit);
  }

  void rewrite_base() override {
    parts_->rewriter.tick();
    if (parts_->rewriter.busy()) {
      throw CommandError("ERR Background append only file rewriting already in progress");
    }
    parts_->rewriter.request();
  }

  void spill_everything() override {
    parts_->checkpointer.checkpoint_everything();
    parts_->warmer.stop_filling();
    parts_->databases.spill_everything();
  }

  void enable_active_expiry(bool enabled) override { parts_->expirer.enable(enabled); }
  void shut_down() override { parts_->scheduler.stop(); }

 private:
  const std::unique_ptr<Components>& parts_;
};

Engine::Engine(Settings settings, FileSystem& files, const Clock& clock, std::function<void()> wake)
    : control_(std::make_unique<Control>(parts_)),
      parts_(std::make_unique<Components>(std::move(settings), files, clock, std::move(wake),
                                          *control_)) {
  parts_->databases.await_checkpoint = [this] { parts_->checkpointer.await_attempt(); };
  parts_->keeper.note_checkpoint(parts_->directory.opening_state());
  parts_->warmer.start();
  take_turn();
}

// The readers' tasks use parts that are built after them, and a checkpoint uses the readers.
Engine::~Engine() {
  parts_->checkpointer.abandon();
  parts_->readers.stop();
  // What was posted may hold clients, whose watches must go before the databases.
  parts_->mailbox.discard_posted();
}

const Settings& Engine::settings() const { return parts_->settings; }
ReplyRoom& Engine::reply_room() { return parts_->reply_room; }
TrafficStatistics& Engine::statistics() { return parts_->statistics; }
std::size_t& Engine::connected_clients() { return parts_->connected_clients; }
Served Engine::serve(Client& client) { return parts_->scheduler.serve(client); }
void Engine::forget(Client& client) { parts_->executor.forget(client); }
bool Engine::shutting_down() const { return parts_->scheduler.stopped(); }

bool Engine::take_turn() {
  Components& parts = *parts_;
  parts.committer.advance(/*more_to_come=*/false);
  parts.mailbox.run_posted();

  const Instant now = parts.clock.instant();
  if (now >= parts.next_tick) {
    parts.next_tick = now + kTickPeriod / 2;
    parts.databases.ledger().usage.set_time(parts.clock.now());
    parts.keeper.tick(now, parts.rewriter.busy(), parts.checkpointer.writes_paused(now));
    parts.budget.fit_cache(parts.keeper.usage());
    parts.budget.measure(now);
    parts.rewriter.tick();
    parts.reply_room.memory_bytes_max = parts.budget.buffer_bytes();
    parts.reply_room.spare_disk_bytes = parts.databases.ledger().spare_disk_bytes =
        parts.gate.spare_disk_bytes();
  }

  parts.databases.pages().forget_passed();
  bool more = parts.databases.tidy_some();
  more |= parts.budget.relieve_some();
  parts.checkpointer.advance(now);
  parts.gate.update(now);
  // Before the parked writers, who would take all the room that the gate gives.
  more |= parts.gate.open() && parts.expirer.expire_some();
  more |= parts.scheduler.resume_parked();
  parts.committer.advance(/*more_to_come=*/false);
  const bool syncing = parts.settings.appendfsync == FsyncPolicy::kAlways;
  return more || parts.databases.releasing() || (syncing && parts.committer.worth_polling());
}

void Engine::close() {
  Components& parts = *parts_;
  parts.scheduler.stop();
  parts.committer.submit();
  const absl::Cleanup finish_log = [&] {
    parts.log.finish();
    parts.committer.advance(/*more_to_come=*/false);
  };
  parts.checkpointer.finish();
  // Only a log without a base needs its rewrite: Redis could not load it otherwise.
  const bool needs_base = parts.settings.appendonly && !parts.directory.aof().complete();
  if (!needs_base) parts.rewriter.cancel();
  if (needs_base && !parts.rewriter.busy()) parts.rewriter.request();
  parts.checkpointer.checkpoint_everything();
  parts.rewriter.finish();
}

}  // namespace spillway
