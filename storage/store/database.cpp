#include "storage/store/database.h"

#include <fmt/core.h>
#include <rocksdb/cache.h>
#include <rocksdb/convenience.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/table.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <thread>
#include <utility>

#include "spillway/byte_buffer.h"
#include "spillway/endian.h"
#include "spillway/error.h"
#include "spillway/text.h"
#include "storage/file/read_only_file_system.h"
#include "storage/file/whole_files.h"
#include "storage/store/rocksdb_file_system.h"

namespace spillway {
namespace {

constexpr std::string_view kDraftPrefix = "checkpoint-";
constexpr const char* kWayBack =
    ". The store is damaged: with the server stopped, run `spillway store rebuild`, or `spillway "
    "restore` if the log has no base";

// Sends RocksDB's errors to our log. Its warnings are about write stalls, which ingestion ignores.
class ErrorLogger final : public rocksdb::Logger {
 public:
  ErrorLogger() : Logger(rocksdb::InfoLogLevel::ERROR_LEVEL) {}

  using Logger::Logv;
  void LogHeader(const char*, va_list) override {}
  void Logv(const char* format, va_list arguments) override {
    char text[1024];
    std::vsnprintf(text, sizeof text, format, arguments);
    spdlog::warn("RocksDB: {}", text);
  }
};

std::string describe(const rocksdb::Status& status) {
  return status.ToString() + (status.IsCorruption() ? kWayBack : "");
}

// For some damage to a table's footer, RocksDB names only its MANIFEST.
rocksdb::Status blame_table(const rocksdb::Status& opened, const Database& database) {
  if (!opened.IsCorruption() || opened.ToString().find(".sst") != std::string::npos) return opened;
  for (const std::string& name : database.files.list(database.path)) {
    const std::string table = database.path + "/" + name;
    if (name.ends_with(".sst") &&
        rocksdb::SstFileReader(database.options).Open(table).IsCorruption()) {
      return rocksdb::Status::Corruption(opened.getState(), table + " cannot be read");
    }
  }
  return opened;
}

// RocksDB would report only that it cannot open a file.
void check_current(FileSystem& files, const std::string& path) {
  const std::optional<std::string> line = read_small_file(files, path + "/CURRENT");
  if (!line || files.exists(path + "/" + line->substr(0, line->size() - 1))) return;
  throw StorageError(fmt::format("{}/CURRENT names {}, which is missing{}", path,
                                 quote(line->substr(0, 64)), kWayBack));
}

// RocksDB would refuse every later checkpoint. But a compaction that cannot read or write a table
// has changed nothing, and is tried again.
class CompactionFailures final : public rocksdb::EventListener {
 public:
  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* status) override {
    const std::string text = describe(*status);
    const bool of_table = text.find(".sst") != std::string::npos;
    if (reason != rocksdb::BackgroundErrorReason::kCompaction || !of_table) return;
    spdlog::error("A compaction failed, and will be tried again: {}", text);
    *status = rocksdb::Status::OK();
  }
};

std::shared_ptr<rocksdb::Cache> make_cache(std::size_t bytes) {
  rocksdb::LRUCacheOptions options;
  options.capacity = bytes;
  options.num_shard_bits = 4;
  // The hot table caches values better than blocks can, so indexes and filters come first here.
  options.high_pri_pool_ratio = 0.95;
  return rocksdb::NewLRUCache(options);
}

rocksdb::BlockBasedTableOptions table_options(std::shared_ptr<rocksdb::Cache> cache) {
  rocksdb::BlockBasedTableOptions table;
  // Fixed, so that a newer RocksDB writes files that Debian's still reads.
  table.format_version = 5;
  table.checksum = rocksdb::kXXH3;
  table.block_cache = std::move(cache);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.optimize_filters_for_memory = true;
  // Partitioned and cached, indexes and filters stay within the memory budget at any data size.
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.index_block_restart_interval = 4;
  table.metadata_block_size = 8 * kKiB;
  return table;
}

rocksdb::Options make_options(rocksdb::Env* env, std::shared_ptr<rocksdb::Cache> cache) {
  rocksdb::Options options;
  options.env = env;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  options.info_log = std::make_shared<ErrorLogger>();
  options.listeners = {std::make_shared<CompactionFailures>()};
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  // Tables are opened as they are added, never by a read, which OnMiss::kFail relies on.
  options.max_open_files = -1;
  // Each change writes all of it again.
  options.max_manifest_file_size = 256 * kKiB;
  options.max_background_jobs =
      static_cast<int>(std::clamp(std::thread::hardware_concurrency() / 2, 3U, 8U));
  options.compaction_readahead_size = 512 * kKiB;
  options.writable_file_max_buffer_size = 512 * kKiB;
  // Nothing is written to memtables, and each empty one holds a block of this size.
  options.arena_block_size = 4 * kKiB;

  options.compaction_style = rocksdb::kCompactionStyleUniversal;
  // Sorted runs are cut into files only outside level 0, and each needs a level of its own.
  options.num_levels = 16;
  options.target_file_size_base = 64 * kMiB;
  options.level0_file_num_compaction_trigger = 8;
  options.compaction_options_universal.max_size_amplification_percent = 100;
  // A bulk load writes files that do not overlap, and those need no rewriting.
  options.compaction_options_universal.allow_trivial_move = true;
  // Ingestion waits for no stall, but would enter the stalled write queue.
  options.level0_slowdown_writes_trigger = 1 << 20;
  options.level0_stop_writes_trigger = 1 << 20;
  options.soft_pending_compaction_bytes_limit = 0;
  options.hard_pending_compaction_bytes_limit = 0;
  options.compression = rocksdb::kNoCompression;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table_options(std::move(cache))));
  return options;
}

// Ours in order, then any others that exist, as RocksDB insists.
std::vector<std::string> family_names(const rocksdb::Options& options, const std::string& path) {
  std::vector<std::string> names(kTypeNames.begin(), kTypeNames.end());
  names.insert(names.end(), {"expiry", "system", rocksdb::kDefaultColumnFamilyName});
  std::vector<std::string> existing;
  // A store that cannot be listed is new, or else fails to open with the same error.
  rocksdb::DB::ListColumnFamilies(options, path, &existing).PermitUncheckedError();
  for (const std::string& name : existing) {
    if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  }
  return names;
}

}  // namespace

Database::Database(FileSystem& file_system, std::string directory, std::size_t cache_bytes)
    : files(file_system),
      path(std::move(directory)),
      env(rocksdb::NewCompositeEnv(adapt_for_rocksdb(files, path))),
      cache(make_cache(cache_bytes)),
      options(make_options(env.get(), cache)) {
  check_current(files, path);
  dynamic_cast<ReadOnlyFileSystem*>(&files) != nullptr ? open_read_only() : open();

  for (std::size_t family = 0; family < kFamilyCount; ++family) {
    rocksdb::ColumnFamilyMetaData metadata;
    db->GetColumnFamilyMetaData(families[family], &metadata);
    populated[family] = metadata.file_count > 0;
  }
  std::string waste;
  const rocksdb::Status status = db->Get({}, families[kSystemFamily], kWasteKey, &waste);
  if (!status.IsNotFound()) check(status, "read");
  for (std::size_t family = 0; family < std::min(kTypeCount, waste.size() / 8); ++family) {
    dropped_bytes[family] = load<std::uint64_t>(waste.data() + 8 * family);
  }
}

void Database::open() {
  files.create_directory(path);
  // Once it is open, a compaction may be writing one of these.
  for (const std::string& name : files.list(path)) {
    if (name.starts_with(kDraftPrefix) || name.starts_with("temp-"))
      files.remove(path + "/" + name);
  }
  std::vector<rocksdb::ColumnFamilyDescriptor> descriptors;
  for (const std::string& name : family_names(options, path)) {
    descriptors.emplace_back(name, options);
  }
  rocksdb::DB* opened = nullptr;
  check(
      blame_table(rocksdb::DB::Open(options, path, descriptors, &opened_families_, &opened), *this),
      "open");
  db.reset(opened);
  families = opened_families_;
}

void Database::open_read_only() {
  rocksdb::DBOptions reading(options);
  reading.create_if_missing = reading.create_missing_column_families = false;
  std::vector<std::string> existing;
  check(rocksdb::DB::ListColumnFamilies(reading, path, &existing), "open");
  std::vector<rocksdb::ColumnFamilyDescriptor> descriptors;
  descriptors.reserve(existing.size());
  for (const std::string& name : existing) descriptors.emplace_back(name, options);
  rocksdb::DB* opened = nullptr;
  const rocksdb::Status status =
      rocksdb::DB::OpenForReadOnly(reading, path, descriptors, &opened_families_, &opened);
  check(blame_table(status, *this), "open");
  db.reset(opened);
  // The default family is empty, so it stands in for those that an earlier format lacks.
  for (const std::string& name : family_names(options, path)) {
    const auto found =
        std::ranges::find(opened_families_, name, &rocksdb::ColumnFamilyHandle::GetName);
    families.push_back(found != opened_families_.end() ? *found : db->DefaultColumnFamily());
  }
}

Database::~Database() {
  rocksdb::CancelAllBackgroundWork(db.get(), true);
  for (rocksdb::ColumnFamilyHandle* family : opened_families_) {
    db->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }
}

void Database::check(const rocksdb::Status& status, std::string_view operation) const {
  if (status.ok()) return;
  throw StorageError(fmt::format("cannot {} {}: {}", operation, path, describe(status)));
}

rocksdb::TablePropertiesCollection Database::tables(std::size_t family) const {
  rocksdb::TablePropertiesCollection properties;
  check(db->GetPropertiesOfAllTables(families[family], &properties), "measure");
  return properties;
}

std::uint64_t Database::approximate_bytes(std::size_t family, std::string_view from,
                                          std::string_view to) const {
  const rocksdb::Range range(from, to);
  std::uint64_t bytes = 0;
  check(db->GetApproximateSizes(families[family], &range, 1, &bytes), "measure");
  return bytes;
}

std::string Database::new_draft_path() {
  return fmt::format("{}/{}{}.draft", path, kDraftPrefix, drafts_++);
}

}  // namespace spillway
