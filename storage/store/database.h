#pragma once

#include <rocksdb/db.h>
#include <rocksdb/snapshot.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "spillway/value.h"
#include "storage/file/file_system.h"
#include "storage/store/cursors.h"

namespace spillway {

// Families are numbered: one for each value type, then these.
constexpr std::size_t kExpiryFamily = kTypeCount;
constexpr std::size_t kSystemFamily = kTypeCount + 1;
constexpr std::size_t kFamilyCount = kTypeCount + 2;

constexpr std::size_t family_of(ValueType type) { return static_cast<std::size_t>(type); }

// Each file of level 0 is a sorted run, and so is each other level that has any.
inline std::size_t runs_in(const rocksdb::LevelMetaData& level) {
  return level.level == 0 || level.files.empty() ? level.files.size() : 1;
}

// In the system family.
constexpr std::string_view kStateKey = "state";
constexpr std::string_view kWasteKey = "waste";

// The open RocksDB, tuned for a store that is written by ingestion alone. Private to `storage`.
// On a ReadOnlyFileSystem it neither compacts nor tidies up.
class Database {
 public:
  Database(FileSystem& file_system, std::string directory, std::size_t cache_bytes);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  // Throws StorageError unless `status` is OK.
  void check(const rocksdb::Status& status, std::string_view operation) const;
  rocksdb::TablePropertiesCollection tables(std::size_t family) const;
  // Of the records from one key up to another.
  std::uint64_t approximate_bytes(std::size_t family, std::string_view from,
                                  std::string_view to) const;
  // Never the same twice: ingestion links a draft, and may fail to delete its name.
  std::string new_draft_path();

  FileSystem& files;
  const std::string path;
  const std::unique_ptr<rocksdb::Env> env;
  const std::shared_ptr<rocksdb::Cache> cache;
  const rocksdb::Options options;
  std::unique_ptr<rocksdb::DB> db;
  // The first kFamilyCount are ours, in order.
  std::vector<rocksdb::ColumnFamilyHandle*> families;
  // False only for a family that holds nothing, which reads can then pass over.
  std::array<std::atomic<bool>, kFamilyCount> populated{};
  // How many bytes of each family may be rewritten for the sake of reads. Checkpoints earn it.
  std::array<std::atomic<std::uint64_t>, kFamilyCount> merge_credit{};
  // About how many bytes of each family belong to objects that were dropped since it was compacted.
  std::array<std::atomic<std::uint64_t>, kFamilyCount> dropped_bytes{};

 private:
  void open();
  void open_read_only();

  std::vector<rocksdb::ColumnFamilyHandle*> opened_families_;
  std::atomic<std::uint64_t> drafts_ = 0;
};

struct Snapshot::State {
  explicit State(const Database& owner) : database(owner), held(owner.db.get()) {}

  const Database& database;
  mutable rocksdb::ManagedSnapshot held;
};

}  // namespace spillway
