#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "config/settings.h"
#include "engine/snapshot_job.h"
#include "keyspace/ledger.h"
#include "spillway/clock.h"

namespace spillway {

// Writes `dbfilename`, when asked and by the `save` rules. For the executor alone.
class Saver {
 public:
  Saver(const SnapshotJob::Parts& parts, const Ledger& ledger, const Settings& settings,
        const Clock& clock);

  // Has all that is written so far saved, after the save under way if there is one. Returns the
  // number of that save. `awaited` says that a client waits for it, as SAVE's does.
  std::uint64_t request(bool awaited);
  bool has_ended(std::uint64_t save) const { return ended_ >= save; }
  // Notes a save's end, and starts one if it is requested or the rules call for it.
  void tick();
  // Waits for the file that is being written.
  void finish();
  // Gives up the save under way for one that starts now.
  void start_over();
  void cancel();

  bool busy() const { return job_.busy(); }
  // What INFO reports.
  bool in_background() const { return busy() && !awaited_; }
  std::uint64_t changes_since_save() const { return ledger_.changes - saved_changes_; }
  // The server's start, until the first save.
  UnixMillis last_save_time() const { return saved_at_; }
  bool last_failed() const { return !failure_.empty(); }
  const std::string& last_failure() const { return failure_; }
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
  bool awaited_ = false;
  UnixMillis started_at_;
  UnixMillis saved_at_ = clock_.now();
  std::uint64_t changes_at_start_ = 0;
  std::uint64_t saved_changes_ = 0;
  std::string failure_;
  std::optional<std::chrono::seconds> last_duration_;
  SnapshotJob job_;
};

}  // namespace spillway
