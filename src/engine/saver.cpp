#include "engine/saver.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "engine/known_dumps.h"
#include "spillway/text.h"
#include "storage/file/whole_files.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

constexpr const char* kDraftName = "/temp-dump.rdb";

// A Redis that was still running when its dump was imported may have saved later writes there.
void keep_unknown_dump(FileSystem& files, const std::string& directory, const std::string& name) {
  if (!has_unknown_dump(files, directory, name)) return;
  const std::string path = directory + "/" + name;
  const std::string kept = unused_path(files, path + ".kept.");
  files.rename(path, kept);
  files.sync_directory(directory);
  spdlog::warn(
      "Spillway neither wrote nor imported {}, so it may hold writes that Redis took. "
      "It is kept as {}",
      quote(path), quote(kept));
}

}  // namespace

Saver::Saver(const SnapshotJob::Parts& parts, const Ledger& ledger, const Settings& settings,
             const Clock& clock)
    : files_(parts.files),
      ledger_(ledger),
      settings_(settings),
      clock_(clock),
      job_("saver", parts) {
  if (files_.exists(settings_.dir + kDraftName)) files_.remove(settings_.dir + kDraftName);
}

std::uint64_t Saver::request(bool awaited) {
  const std::uint64_t save = started_ + 1;
  if (!awaited) last_background_ = save;
  requested_ = true;
  if (!busy()) start();
  return save;
}

void Saver::tick() {
  conclude(job_.poll());
  if (!busy() && (requested_ || due())) request(/*awaited=*/requested_);
}

void Saver::finish() { conclude(job_.finish()); }

void Saver::start_over() {
  cancel();
  requested_ = true;
}

void Saver::cancel() {
  requested_ = false;
  conclude(job_.cancel());
}

std::optional<std::chrono::seconds> Saver::current_duration() const {
  if (!busy()) return std::nullopt;
  return std::chrono::floor<std::chrono::seconds>(clock_.now() - started_at_);
}

bool Saver::due() const {
  const UnixMillis now = clock_.now();
  if (last_failed() && now < started_at_ + 5s) return false;
  const std::int64_t seconds = (now - saved_at_) / 1s;
  return std::ranges::any_of(settings_.save_rules, [&](const SaveRule& rule) {
    return changes_since_save() >= rule.changes && seconds >= 0 &&
           static_cast<std::uint64_t>(seconds) >= rule.seconds;
  });
}

void Saver::start() {
  requested_ = false;
  ++started_;
  started_at_ = clock_.now();
  changes_at_start_ = ledger_.changes;
  const std::string draft = settings_.dir + kDraftName;
  job_.request({.draft_path = draft,
                .style = {.compresses = settings_.rdb_compression, .keeps_active_times = true},
                .publish = [&files = files_, draft, directory = settings_.dir,
                            name = settings_.dbfilename](const StoreState&) {
                  keep_unknown_dump(files, directory, name);
                  publish_dump(files, draft, directory, name);
                }});
}

void Saver::conclude(const std::optional<SnapshotJob::Outcome>& outcome) {
  if (!outcome) return;
  ended_ = started_;
  failure_ = outcome->failure;
  last_duration_ = std::chrono::floor<std::chrono::seconds>(clock_.now() - started_at_);
  if (last_failed()) {
    return spdlog::error("Saving failed, and the old file stays: {}", failure_);
  }
  saved_at_ = clock_.now();
  saved_changes_ = changes_at_start_;
  spdlog::info("DB saved on disk, with {} keys", outcome->keys);
}

}  // namespace spillway
