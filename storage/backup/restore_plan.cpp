#include "storage/backup/restore_plan.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace spillway {
namespace {

// An incr file is written by one run of one server, so a place in it stands for one state of the
// data.
bool lies_in_log(const BackupRecord& holder, const BackupRecord& backup) {
  const LogPosition& position = holder.store.position;
  const KeptIncr* const incr = backup.incr(position.file);
  return holder.lineage == backup.lineage && incr != nullptr &&
         incr->salt == holder.incr(position.file)->salt && position.offset <= incr->bytes;
}

auto log_end(const BackupRecord& backup) {
  return std::pair(backup.incrs.back().sequence, backup.incrs.back().bytes);
}

// Whether nothing shows that `shorter` is anything but an earlier part of `longer`.
bool agree(const BackupRecord& shorter, const BackupRecord& longer) {
  return shorter.lineage == longer.lineage &&
         std::ranges::all_of(shorter.incrs, [&](const KeptIncr& incr) {
           const KeptIncr* const other = longer.incr(incr.sequence);
           return other == nullptr || (other->salt == incr.salt && other->bytes >= incr.bytes);
         });
}

}  // namespace

std::vector<StartingPoint> starting_points(const std::vector<BackupRecord>& backups,
                                           const BackupRecord& backup,
                                           std::optional<UnixMillis> until) {
  std::vector<StartingPoint> points;
  for (const BackupRecord& holder : backups) {
    if (lies_in_log(holder, backup)) points.push_back({&holder, holder.store.since});
  }
  std::ranges::sort(points, std::greater(), [](const StartingPoint& point) {
    return std::pair(point.store->store.position.commit, point.store->id);
  });
  if (backup.base) points.push_back({nullptr, backup.base->since});
  std::erase_if(points, [&](const StartingPoint& point) { return until && point.since > *until; });
  return points;
}

TimeRange covered_range(const std::vector<BackupRecord>& backups, const BackupRecord& backup) {
  return {
      std::ranges::min(starting_points(backups, backup, std::nullopt), {}, &StartingPoint::since)
          .since,
      backup.time};
}

std::vector<TimeRange> covered_ranges(const std::vector<BackupRecord>& backups) {
  std::vector<TimeRange> ranges;
  ranges.reserve(backups.size());
  for (const BackupRecord& backup : backups) ranges.push_back(covered_range(backups, backup));
  std::ranges::sort(ranges, {}, &TimeRange::from);
  std::vector<TimeRange> merged;
  for (const TimeRange& range : ranges) {
    if (merged.empty() || range.from > merged.back().to) merged.push_back(range);
    merged.back().to = std::max(merged.back().to, range.to);
  }
  return merged;
}

std::vector<const BackupRecord*> histories_at(const std::vector<BackupRecord>& backups,
                                              UnixMillis time) {
  std::vector<const BackupRecord*> covering;
  for (const BackupRecord& backup : backups) {
    if (time <= backup.time && covered_range(backups, backup).from <= time)
      covering.push_back(&backup);
  }
  std::ranges::sort(covering, std::greater(), [](const BackupRecord* backup) {
    return std::pair(log_end(*backup), backup->id);
  });
  std::vector<const BackupRecord*> histories;
  for (const BackupRecord* const backup : covering) {
    if (std::ranges::none_of(histories,
                             [&](const BackupRecord* longer) { return agree(*backup, *longer); })) {
      histories.push_back(backup);
    }
  }
  return histories;
}

}  // namespace spillway
