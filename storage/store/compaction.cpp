#include "storage/store/compaction.h"

#include <algorithm>
#include <string>
#include <vector>

#include "storage/store/database.h"
#include "storage/store/records.h"

namespace spillway {
namespace {

std::uint64_t approximate_bytes(const Database& database, std::size_t family, KeyspaceId first,
                                KeyspaceId end) {
  ByteBuffer from;
  ByteBuffer to;
  records::append_keyspace_prefix(from, first);
  records::append_keyspace_prefix(to, end);
  return database.approximate_bytes(family, from.view(), to.view());
}

// Each test asks for a fixed share of garbage, so the cost of compacting is amortised.
bool worth_compacting(Database& database, std::size_t family, const StoreState& state) {
  constexpr std::uint64_t kGarbageBytesMin = kMiB;
  constexpr std::uint64_t kDeletionsMin = 1000;
  rocksdb::ColumnFamilyMetaData metadata;
  database.db->GetColumnFamilyMetaData(database.families[family], &metadata);
  // Files that do not overlap, as those of ever later expiries, are moved and never joined.
  if (metadata.file_count > 64 + metadata.size / (8 * kMiB)) return true;

  // Read first, so that the tables hold the deletions that it counts.
  const std::uint64_t dropped = database.dropped_bytes[family];
  std::uint64_t entries = 0;
  std::uint64_t deletions = 0;
  std::uint64_t dropped_ranges = 0;
  for (const auto& [path, table] : database.tables(family)) {
    entries += table->num_entries;
    deletions += table->num_deletions;
    dropped_ranges += table->num_range_deletions;
  }
  if (deletions > entries / 5 &&
      (deletions >= kDeletionsMin || metadata.size >= kGarbageBytesMin)) {
    return true;
  }

  if (dropped_ranges == 0) {
    database.dropped_bytes[family] -= dropped;
    return false;
  }

  std::uint64_t flushed = approximate_bytes(database, family, 0, state.next_keyspace);
  for (const StoredDatabase& live : state.databases) {
    flushed -=
        std::min(flushed, approximate_bytes(database, family, live.keyspace, live.keyspace + 1));
  }
  const std::uint64_t garbage = flushed + dropped;
  return garbage >= kGarbageBytesMin && garbage > metadata.size / 5;
}

// Takes level 0, and then whole levels from the newest on, for as long as the credit lasts.
void merge_newest_runs(Database& database, std::size_t family) {
  constexpr std::size_t kRunsMin = 3;
  rocksdb::ColumnFamilyMetaData metadata;
  database.db->GetColumnFamilyMetaData(database.families[family], &metadata);
  std::vector<std::string> files;
  std::uint64_t bytes = 0;
  std::size_t runs = 0;
  int output_level = 0;
  for (const rocksdb::LevelMetaData& level : metadata.levels) {
    if (bytes + level.size > database.merge_credit[family]) break;
    bytes += level.size;
    runs += runs_in(level);
    output_level = level.level;
    for (const rocksdb::SstFileMetaData& file : level.files) files.push_back(file.name);
  }
  if (runs < kRunsMin || output_level == 0) return;

  rocksdb::CompactionOptions options;
  options.compression = database.options.compression;
  options.output_file_size_limit = database.options.target_file_size_base;
  const rocksdb::Status status =
      database.db->CompactFiles(options, database.families[family], files, output_level);
  // RocksDB's own compaction has taken or replaced one of the files.
  if (status.IsAborted() || status.IsInvalidArgument() || status.IsManualCompactionPaused()) return;
  database.check(status, "compact");
  // What is left does not pile up into a licence to rewrite the family again and again.
  database.merge_credit[family] = 0;
}

}  // namespace

void merge_runs(Store& store) {
  for (std::size_t family = 0; family < kTypeCount; ++family)
    merge_newest_runs(store.database(), family);
}

void reclaim_space(Store& store, const StoreState& state) {
  Database& database = store.database();
  for (std::size_t family = 0; family < kFamilyCount; ++family) {
    if (!database.populated[family] || !worth_compacting(database, family, state)) continue;
    const std::uint64_t dropped = database.dropped_bytes[family];
    rocksdb::CompactRangeOptions options;
    options.exclusive_manual_compaction = false;
    const rocksdb::Status status =
        database.db->CompactRange(options, database.families[family], nullptr, nullptr);
    if (status.IsManualCompactionPaused()) return;
    database.check(status, "compact");
    database.dropped_bytes[family] -= dropped;
  }
}

void stop_compacting(Store& store) { store.database().db->DisableManualCompaction(); }

}  // namespace spillway
