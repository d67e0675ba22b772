#include "storage/store/store.h"

#include <fmt/core.h>
#include <rocksdb/cache.h>
#include <rocksdb/perf_level.h>

#include <algorithm>
#include <vector>

#include "storage/store/cursors.h"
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

rocksdb::Status read_page(const Database& database, const rocksdb::ReadOptions& options,
                          const PageId& page, ByteBuffer& scratch,
                          absl::FunctionRef<void(std::string_view)> found) {
  scratch.clear();
  records::append_page_key(scratch, page);
  rocksdb::PinnableSlice value;
  rocksdb::Status status =
      database.db->Get(options, database.families[family_of(page.type)], scratch.view(), &value);
  if (status.ok()) found(value.ToStringView());
  return status.IsNotFound() ? rocksdb::Status::OK() : status;
}

using ReadOne = absl::FunctionRef<rocksdb::Status(std::size_t index)>;

// Returns the indexes of the reads that would have had to wait, or failed.
std::vector<std::size_t> read_impatiently(std::size_t count, ReadOne read) {
  // RocksDB counts the details of each read unless each thread tells it not to.
  rocksdb::SetPerfLevel(rocksdb::PerfLevel::kDisable);
  std::vector<std::size_t> unread;
  for (std::size_t index = 0; index < count; ++index) {
    const TableReads impatient(OnMiss::kFail);
    if (!read(index).ok()) unread.push_back(index);
  }
  return unread;
}

// RocksDB's own MultiGet waits for each block in turn. So a first pass only starts the reads that
// need the disk, and a second finds them done or nearly.
void read_side_by_side(const Database& database, std::size_t count, ReadOne read) {
  const std::vector<std::size_t> unread = read_impatiently(count > 1 ? count : 0, read);
  if (count == 1) database.check(read(0), "read");
  for (const std::size_t index : unread) database.check(read(index), "read");
}

}  // namespace

StorageError missing_page(const PageId& page) {
  return StorageError{fmt::format("the store lacks page {} of {} object {}", page.number,
                                  type_name(page.type), page.object)};
}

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

void Store::read_heads(std::span<const HeadQuery> keys,
                       absl::FunctionRef<void(std::size_t, const Head&)> found,
                       Spacing spacing) const {
  ByteBuffer scratch;
  const auto read = [&](std::size_t index) {
    return read_head(*database_, keys[index], scratch,
                     [&](const Head& head) { found(index, head); });
  };
  if (spacing == Spacing::kScattered) return read_side_by_side(*database_, keys.size(), read);
  rocksdb::SetPerfLevel(rocksdb::PerfLevel::kDisable);
  const TableReads sweeping(OnMiss::kReadOn);
  for (std::size_t index = 0; index < keys.size(); ++index) database_->check(read(index), "read");
}

void Store::read_pages(std::span<const PageId> pages, FoundPage found,
                       const Snapshot* snapshot) const {
  rocksdb::ReadOptions options;
  if (snapshot != nullptr) options.snapshot = snapshot->state_->held.snapshot();
  ByteBuffer scratch;
  read_side_by_side(*database_, pages.size(), [&](std::size_t index) {
    return read_page(*database_, options, pages[index], scratch,
                     [&](std::string_view bytes) { found(index, bytes); });
  });
}

void Store::read_cached_pages(std::span<const PageId> pages, FoundPage found) const {
  ByteBuffer scratch;
  read_impatiently(pages.size(), [&](std::size_t index) {
    return read_page(*database_, {}, pages[index], scratch,
                     [&](std::string_view bytes) { found(index, bytes); });
  });
}

Store::Usage Store::usage() const {
  Usage usage;
  for (std::size_t family = 0; family < kFamilyCount; ++family) {
    rocksdb::ColumnFamilyMetaData metadata;
    database_->db->GetColumnFamilyMetaData(database_->families[family], &metadata);
    if (family < kTypeCount) usage.type_bytes[family] = metadata.size;
    usage.total_bytes += metadata.size;
    for (const auto& [path, table] : database_->tables(family)) {
      usage.metadata_bytes += table->index_size + table->filter_size;
    }
    std::size_t runs = 0;
    for (const rocksdb::LevelMetaData& level : metadata.levels) {
      runs += runs_in(level);
    }
    if (family != kSystemFamily) usage.sorted_runs = std::max(usage.sorted_runs, runs);
  }
  return usage;
}

FileSystem& Store::files() const { return database_->files; }

const std::string& Store::path() const { return database_->path; }

std::size_t Store::cached_bytes() const { return database_->cache->GetUsage(); }

void Store::resize_cache(std::size_t bytes) { database_->cache->SetCapacity(bytes); }

}  // namespace spillway
