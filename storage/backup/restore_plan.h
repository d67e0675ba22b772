#pragma once

#include <optional>
#include <vector>

#include "storage/backup/backup_record.h"

// Which moments a vault covers, and how to reach one. The log of a restore is always that of one
// backup, so no gap or fork between two is ever bridged. Results point into `backups`.
namespace spillway {

// A copy of the whole data from which a backup's log goes on.
struct StartingPoint {
  // Whose store it is. Null for the base of the backup itself.
  const BackupRecord* store = nullptr;
  UnixMillis since;
};

// Those that are not later than `until`, the one with the least to replay first.
std::vector<StartingPoint> starting_points(const std::vector<BackupRecord>& backups,
                                           const BackupRecord& backup,
                                           std::optional<UnixMillis> until);

// Both ends belong to it.
struct TimeRange {
  UnixMillis from;
  UnixMillis to;
};

TimeRange covered_range(const std::vector<BackupRecord>& backups, const BackupRecord& backup);
// In order, and none overlaps another.
std::vector<TimeRange> covered_ranges(const std::vector<BackupRecord>& backups);

// For each history that covers `time`, the backup whose log goes furthest.
std::vector<const BackupRecord*> histories_at(const std::vector<BackupRecord>& backups,
                                              UnixMillis time);

}  // namespace spillway
