#include "engine/control.h"

#include <spdlog/spdlog.h>

#include <cstdlib>
#include <utility>

#include "commands/access/access_control.h"
#include "commands/activity/memory_figures.h"
#include "commands/scripting/scripts.h"
#include "engine/components.h"
#include "engine/info.h"
#include "engine/logging.h"
#include "engine/saving.h"

namespace spillway {
namespace {

// While a log is loaded there is no server yet, but a script in that log may call any command.
struct BuiltParts {
  Components& operator*() const {
    if (!parts) throw CommandError("ERR this is not possible while a log is loaded");
    return *parts;
  }
  Components* operator->() const { return &**this; }

  const std::unique_ptr<Components>& parts;
};

class Control final : public ServerControl {
 public:
  explicit Control(const std::unique_ptr<Components>& parts) : parts_{parts} {}

  void reconfigure(const Settings& settings) override {
    parts_->host.reconfigure(settings);
    const Settings previous = std::exchange(parts_->settings, settings);
    parts_->services.reconfigure(previous);
    parts_->databases.configure(settings);
    parts_->budget.set_maxmemory(settings.maxmemory_bytes);
    parts_->log.set_policy(settings.appendfsync);
    parts_->replication.update_restrictions();
    set_log_level(settings.loglevel);
    parts_->rewriter.tick();
  }

  void reset_statistics() override {
    parts_->statistics = {};
    parts_->replication.reset_statistics();
    parts_->gauges.reset();
    parts_->services.access->reset_statistics();
    parts_->services.activity->reset_statistics();
    parts_->services.scripts->reset_statistics();
    parts_->databases.ledger().statistics = {};
  }

  std::string info(const std::vector<std::string>& sections, Unit& unit) override {
    return report_info(*parts_, sections, unit);
  }

  MemoryFigures measure_memory(Unit& unit) override {
    return spillway::measure_memory(*parts_, unit);
  }

  std::optional<std::string> refusal(const Session& session, Flag flags) override {
    return parts_->admission.refusal(session, flags);
  }

  void serve_others(std::string_view error) override {
    bool goes_on = true;
    parts_->admission.busy = error;
    parts_->executor.set_aside([&] { goes_on = parts_->host.poll(); });
    parts_->admission.busy.clear();
    if (goes_on && !parts_->scheduler.stopped()) return;
    // The open commit is dropped, and none of it was acknowledged.
    parts_->log.finish();
    spdlog::warn("Stopped in the middle of a command, which leaves no trace");
    std::quick_exit(EXIT_SUCCESS);
  }

  std::optional<std::string_view> true_name(std::string_view name) override {
    return parts_->names.true_name(name);
  }

  ReplicationControl& replication() override { return parts_->replication; }
  void pass_on(const Arguments& args) override { parts_->replication.pass_on(args.words()); }

  std::unique_ptr<Dialer> dial() override { return parts_->host.dialer(); }

  PinControl& pinning() override { return parts_->pinner; }
  SaveControl& saving() override { return parts_->saver; }

  bool save_before_stop(bool wanted) override {
    parts_->saves_at_stop = false;
    if (!wanted) return true;
    try {
      save_now(*parts_);
      return true;
    } catch (const StorageError& error) {
      spdlog::error("Saving before the stop failed: {}", error.what());
      parts_->saves_at_stop = true;
      return false;
    }
  }

  void reload() override { save_and_reload(*parts_); }

  void rewrite_base() override {
    parts_->rewriter.tick();
    if (parts_->rewriter.busy()) {
      throw CommandError("ERR Background append only file rewriting already in progress");
    }
    parts_->rewriter.request();
  }

  void spill_everything() override {
    parts_->checkpointer.checkpoint_everything();
    parts_->warmer.advance();
    parts_->warmer.stop_filling();
    parts_->databases.spill_everything();
  }

  void enable_active_expiry(bool enabled) override { parts_->expirer.enable(enabled); }
  void shut_down(bool urgent) override { parts_->replication.begin_stop(urgent); }

 private:
  const BuiltParts parts_;
};

}  // namespace

std::unique_ptr<ServerControl> make_control(const std::unique_ptr<Components>& parts) {
  return std::make_unique<Control>(parts);
}

}  // namespace spillway
