#include "engine/import/take_over.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>

#include "engine/import/importer.h"
#include "engine/import/survey.h"
#include "engine/memory_budget.h"
#include "spillway/byte_buffer.h"
#include "spillway/text.h"

namespace spillway {
namespace {

using Kind = NeededImport::Kind;

ImportReport carry_out(Importer& importer, FileSystem& files, const NeededImport& needed) {
  try {
    if (needed.kind == Kind::kRdb) return importer.from_rdb(needed.path);
    if (needed.kind == Kind::kOwnLog) return importer.from_own_log();
    return importer.from_aof(locate_aof(files, needed.path));
  } catch (const StorageError& error) {
    throw StorageError(fmt::format("cannot import: {}", error.what()));
  }
}

void log_report(const ImportReport& report, std::chrono::duration<double> duration) {
  if (report.torn) spdlog::warn("Left out the end of the log: {}", report.torn->describe());
  spdlog::info("Imported {} keys in {:.2f} s, and left out {} that had expired", report.keys,
               duration.count(), report.expired_keys);
  if (report.set_aside_in.empty()) return;
  spdlog::info("The files that were in the way are now in {}, unchanged, and Spillway needs none",
               quote(report.set_aside_in));
}

}  // namespace

const std::string& take_over_directory(FileSystem& files, const Clock& clock,
                                       const Settings& settings) {
  constexpr std::chrono::seconds kReportPeriod(2);
  const Instant start = clock.instant();
  Instant reported_at = start;
  const auto log_progress = [&](const ImportProgress& progress) {
    if (clock.instant() - reported_at < kReportPeriod) return;
    reported_at = clock.instant();
    spdlog::info("Importing: {}% of {} MiB",
                 100 * progress.bytes_read / std::max<std::uint64_t>(progress.bytes_total, 1),
                 progress.bytes_total / kMiB);
  };
  ImportJob job{.files = files,
                .clock = clock,
                .settings = settings,
                .replace = true,
                .defer_base = true,
                .progress = log_progress};
  job.settings.maxmemory_bytes = import_budget_within(resolve_maxmemory(settings.maxmemory_bytes));
  Importer importer(job);
  const NeededImport needed = survey_directory(files, settings);
  if (needed.kind == Kind::kNone) return settings.dir;

  spdlog::info("{} {}",
               needed.kind == Kind::kOwnLog ? "Rebuilding the missing store from" : "Importing",
               quote(needed.path));
  const ImportReport report = carry_out(importer, files, needed);
  log_report(report, clock.instant() - start);
  return settings.dir;
}

}  // namespace spillway
