#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "commands/transfer/save_control.h"
#include "config/settings.h"
#include "engine/snapshot_job.h"
#include "keyspace/ledger.h"
#include "spillway/clock.h"

namespace spillway {

// Writes `dbfilename`, when asked and by the `save` rules. For the executor alone.
class Saver final : public SaveControl {
 public:
  Saver(const SnapshotJob::Parts& parts, const Ledger& ledger, const Settings& settings,
        const Clock& clock);

  std::uint64_t request(bool awaited) override;
  void start_over() override;
  bool has_ended(std::uint64_t save) const override { return ended_ >= save; }
  // Notes a save's end, and starts one if it is requested or the rules call for it.
  void tick();
  // Waits for the file that is being written.
  void finish();
  void cancel();

  bool busy() const { return job_.busy(); }
  // What INFO reports.
  bool in_background() const override { return !has_ended(last_background_); }
  std::uint64_t changes_since_save() const { return ledger_.changes - saved_changes_; }
  UnixMillis last_save_time() const override { return saved_at_; }
  bool last_failed() const { return !failure_.empty(); }
  const std::string& last_failure() const override { return failure_; }
  std::uint64_t saves() const { return started_; }
  std::optional<std::chrono::seconds> last_duration() const { return last_duration_; }
  std::optional<std::chrono::seconds> current_duration() const;

 private:
  bool due() const;
  void start();
  void conclude(const std::optional<SnapshotJob::Outcome>& outcome);

  FileSystem& files_;
  const Ledger& ledger_;
  const Settings& settings_;
  const Clock& clock_;
  std::uint64_t started_ = 0;
  std::uint64_t ended_ = 0;
  bool requested_ = false;
  std::uint64_t last_background_ = 0;
  UnixMillis started_at_;
  UnixMillis saved_at_ = clock_.now();
  std::uint64_t changes_at_start_ = 0;
  std::uint64_t saved_changes_ = 0;
  std::string failure_;
  std::optional<std::chrono::seconds> last_duration_;
  SnapshotJob job_;
};

}  // namespace spillway
