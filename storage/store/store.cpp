#include "storage/store/store.h"

#include <rocksdb/cache.h>
#include <rocksdb/perf_level.h>

#include <algorithm>
#include <vector>

#include "storage/store/database.h"
#include "storage/store/records.h"
#include "storage/store/rocksdb_file_system.h"

namespace spillway {
namespace {

// Asks each family in turn, and stops at the first that has the key or fails.
rocksdb::Status read_head(const Database& database, const HeadQuery& query, ByteBuffer& scratch,
                          absl::FunctionRef<void(const Head&)> found) {
  scratch.clear();
  records::append_head_key(scratch, query.keyspace, query.key);
  for (std::size_t turn = 0; turn < kTypeCount; ++turn) {
    const std::size_t family = (family_of(query.expected) + turn) % kTypeCount;
    if (!database.populated[family]) continue;
    rocksdb::PinnableSlice value;
    rocksdb::Status status =
        database.db->Get({}, database.families[family], scratch.view(), &value);
    if (status.ok())
      found(records::parse_head(static_cast<ValueType>(family), value.ToStringView()));
    if (!status.IsNotFound()) return status;
  }
  return rocksdb::Status::OK();
}

std::uint64_t approximate_bytes(const Database& database, std::size_t family, KeyspaceId first,
                                KeyspaceId end) {
  ByteBuffer from;
  ByteBuffer to;
  records::append_keyspace_prefix(from, first);
  records::append_keyspace_prefix(to, end);
  const rocksdb::Range range(from.view(), to.view());
  std::uint64_t bytes = 0;
  database.check(database.db->GetApproximateSizes(database.families[family], &range, 1, &bytes),
                 "measure");
  return bytes;
}

rocksdb::TablePropertiesCollection tables_of(const Database& database, std::size_t family) {
  rocksdb::TablePropertiesCollection tables;
  database.check(database.db->GetPropertiesOfAllTables(database.families[family], &tables),
                 "measure");
  return tables;
}

// Each test asks for a fixed share of garbage, so the cost of compacting is amortised.
bool worth_compacting(const Database& database, std::size_t family, const StoreState& state) {
  constexpr std::uint64_t kGarbageBytesMin = kMiB;
  constexpr std::uint64_t kDeletionsMin = 1000;
  rocksdb::ColumnFamilyMetaData metadata;
  database.db->GetColumnFamilyMetaData(database.families[family], &metadata);

  std::uint64_t entries = 0;
  std::uint64_t deletions = 0;
  for (const auto& [path, table] : tables_of(database, family)) {
    entries += table->num_entries;
    deletions += table->num_deletions;
  }
  if (deletions > entries / 5 &&
      (deletions >= kDeletionsMin || metadata.size >= kGarbageBytesMin)) {
    return true;
  }

  std::uint64_t flushed = approximate_bytes(database, family, 0, state.next_keyspace);
  for (const StoredDatabase& live : state.databases) {
    flushed -=
        std::min(flushed, approximate_bytes(database, family, live.keyspace, live.keyspace + 1));
  }
  return flushed >= kGarbageBytesMin && flushed > metadata.size / 5;
}

}  // namespace

bool Store::exists(FileSystem& files, const std::string& data_directory) {
  return files.exists(data_directory + "/" + std::string(kName) + "/CURRENT");
}

Store::Store(FileSystem& files, const std::string& data_directory, std::size_t cache_bytes)
    : database_(std::make_unique<Database>(files, data_directory + "/" + std::string(kName),
                                           cache_bytes)) {
  files.sync_directory(data_directory);
}

Store::~Store() = default;

std::optional<StoreState> Store::read_state() const {
  std::string text;
  const rocksdb::Status status =
      database_->db->Get({}, database_->families[kSystemFamily], kStateKey, &text);
  if (status.IsNotFound()) return std::nullopt;
  database_->check(status, "read");
  return StoreState::parse(text, database_->path);
}

// RocksDB's own MultiGet waits for each block in turn. So a first pass only starts the reads that
// need the disk, and a second finds them done or nearly.
void Store::read_heads(std::span<const HeadQuery> keys,
                       absl::FunctionRef<void(std::size_t, const Head&)> found) const {
  // RocksDB counts the details of each read unless each thread tells it not to.
  rocksdb::SetPerfLevel(rocksdb::PerfLevel::kDisable);
  ByteBuffer scratch;
  const auto read = [&](std::size_t index) {
    return read_head(*database_, keys[index], scratch,
                     [&](const Head& head) { found(index, head); });
  };
  if (keys.size() == 1) return database_->check(read(0), "read");

  std::vector<std::size_t> unread;
  for (std::size_t index = 0; index < keys.size(); ++index) {
    const ImpatientReads impatient;
    if (!read(index).ok()) unread.push_back(index);
  }
  for (const std::size_t index : unread) database_->check(read(index), "read");
}

Store::Usage Store::usage() const {
  Usage usage;
  for (std::size_t family = 0; family < kFamilyCount; ++family) {
    rocksdb::ColumnFamilyMetaData metadata;
    database_->db->GetColumnFamilyMetaData(database_->families[family], &metadata);
    if (family < kTypeCount) usage.type_bytes[family] = metadata.size;
    usage.total_bytes += metadata.size;
    for (const auto& [path, table] : tables_of(*database_, family)) {
      usage.metadata_bytes += table->index_size + table->filter_size;
    }
    std::size_t runs = 0;
    for (const rocksdb::LevelMetaData& level : metadata.levels) {
      runs += level.level == 0 ? level.files.size() : std::min<std::size_t>(level.files.size(), 1);
    }
    usage.sorted_runs = std::max(usage.sorted_runs, runs);
  }
  return usage;
}

std::size_t Store::cached_bytes() const { return database_->cache->GetUsage(); }

void Store::resize_cache(std::size_t bytes) { database_->cache->SetCapacity(bytes); }

void Store::reclaim(const StoreState& state) {
  for (std::size_t family = 0; family < kSystemFamily; ++family) {
    if (!database_->populated[family] || !worth_compacting(*database_, family, state)) continue;
    rocksdb::CompactRangeOptions options;
    options.exclusive_manual_compaction = false;
    const rocksdb::Status status =
        database_->db->CompactRange(options, database_->families[family], nullptr, nullptr);
    if (status.IsManualCompactionPaused()) return;
    database_->check(status, "compact");
  }
}

void Store::stop_reclaiming() { database_->db->DisableManualCompaction(); }

}  // namespace spillway
