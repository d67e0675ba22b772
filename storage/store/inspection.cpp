#include "storage/store/inspection.h"

#include <rocksdb/convenience.h>

#include "storage/store/database.h"
#include "storage/store/records.h"

namespace spillway {

std::vector<StoredFamily> list_families(const Store& store) {
  const Database& database = store.database();
  std::vector<StoredFamily> families;
  for (std::size_t index = 0; index < kFamilyCount; ++index) {
    if (!database.populated[index]) continue;
    rocksdb::ColumnFamilyMetaData metadata;
    database.db->GetColumnFamilyMetaData(database.families[index], &metadata);
    StoredFamily family{.name = metadata.name, .bytes = metadata.size};
    for (const rocksdb::LevelMetaData& level : metadata.levels)
      family.sorted_runs += runs_in(level);
    for (const auto& [path, table] : database.tables(index)) {
      family.records += table->num_entries;
      family.table_paths.push_back(path);
    }
    families.push_back(std::move(family));
  }
  return families;
}

std::optional<std::string> check_table(const Store& store, const std::string& path) {
  const rocksdb::Options& options = store.database().options;
  rocksdb::ReadOptions reading;
  reading.fill_cache = false;
  reading.readahead_size = kMiB;
  const rocksdb::Status status =
      rocksdb::VerifySstFileChecksum(options, rocksdb::EnvOptions(options), reading, path);
  return status.ok() ? std::nullopt : std::optional(status.ToString());
}

std::optional<KeyspaceId> owner_of(const Store& store, ObjectId object) {
  const Database& database = store.database();
  ByteBuffer key;
  records::append_object_prefix(key, records::kOwnerTag, object);
  std::string value;
  const rocksdb::Status status =
      database.db->Get({}, database.families[kSystemFamily], key.view(), &value);
  if (status.IsNotFound()) return std::nullopt;
  database.check(status, "read");
  std::string_view rest = value;
  return records::take<KeyspaceId>(rest);
}

}  // namespace spillway
