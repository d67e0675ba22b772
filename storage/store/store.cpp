#include "storage/store/store.h"

#include <rocksdb/cache.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "storage/store/database.h"
#include "storage/store/records.h"

namespace spillway {
namespace {

// RocksDB's MultiGet works in batches of this many.
constexpr std::size_t kReadBatchKeys = 32;

// Looks for the keys whose indexes are in `wanted`, and returns how many it leaves there as
// missing.
std::size_t read_from_family(const Database& database, ValueType type,
                             std::span<const rocksdb::Slice> keys, std::span<std::size_t> wanted,
                             absl::FunctionRef<void(std::size_t, const Head&)> found) {
  std::array<rocksdb::Slice, kReadBatchKeys> asked;
  for (std::size_t i = 0; i < wanted.size(); ++i) asked[i] = keys[wanted[i]];
  std::vector<rocksdb::PinnableSlice> values(wanted.size());
  std::vector<rocksdb::Status> statuses(wanted.size());
  rocksdb::ColumnFamilyHandle* family = database.families[family_of(type)];
  if (wanted.size() == 1) {
    statuses[0] = database.db->Get({}, family, asked[0], values.data());
  } else {
    database.db->MultiGet({}, family, wanted.size(), asked.data(), values.data(), statuses.data());
  }

  std::size_t missing = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (statuses[i].IsNotFound()) {
      wanted[missing++] = wanted[i];
      continue;
    }
    database.check(statuses[i], "read");
    found(wanted[i], records::parse_head(type, values[i].ToStringView()));
  }
  return missing;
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

void Store::read_heads(KeyspaceId keyspace, std::span<const PlacedName> keys, ValueType expected,
                       absl::FunctionRef<void(std::size_t, const Head&)> found) const {
  ByteBuffer encoded;
  for (std::size_t first = 0; first < keys.size(); first += kReadBatchKeys) {
    const auto batch = keys.subspan(first, std::min(kReadBatchKeys, keys.size() - first));
    encoded.clear();
    for (const PlacedName& key : batch) records::append_head_key(encoded, keyspace, key);
    std::array<rocksdb::Slice, kReadBatchKeys> slices;
    const char* next = encoded.data();
    for (std::size_t i = 0; i < batch.size(); ++i) {
      slices[i] = {next, records::kPrefixBytes + records::kPositionBytes + batch[i].name.size()};
      next += slices[i].size();
    }

    std::array<std::size_t, kReadBatchKeys> wanted{};
    std::iota(wanted.begin(), wanted.end(), 0);
    std::size_t missing = batch.size();
    for (std::size_t turn = 0; turn < kTypeCount && missing > 0; ++turn) {
      const std::size_t family = (family_of(expected) + turn) % kTypeCount;
      if (!database_->populated[family]) continue;
      missing = read_from_family(
          *database_, static_cast<ValueType>(family), slices, std::span(wanted).first(missing),
          [&](std::size_t index, const Head& head) { found(first + index, head); });
    }
  }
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
