#include "storage/store/checkpoint_writer.h"

#include <rocksdb/snapshot.h>
#include <rocksdb/sst_file_writer.h>

#include <limits>
#include <optional>

#include "storage/store/database.h"
#include "storage/store/records.h"
#include "storage/store/rocksdb_file_system.h"

namespace spillway {

// The files of a checkpoint, before they belong to the store.
class CheckpointWriter::Drafts {
 public:
  explicit Drafts(Store& store) : store_(store), database_(store.database()) {}
  Drafts(const Drafts&) = delete;
  Drafts& operator=(const Drafts&) = delete;

  // Ingestion links the files and deletes the drafts, so any that are left come from a failure.
  ~Drafts() {
    for (const std::vector<std::string>& paths : paths_) {
      for (const std::string& path : paths) database_.env->DeleteFile(path).PermitUncheckedError();
    }
  }

  // The next record is built in these two.
  ByteBuffer key;
  ByteBuffer value;

  void put(std::size_t family) { added(family, writer(family).Put(key.view(), value.view())); }
  void erase(std::size_t family) { added(family, writer(family).Delete(key.view())); }

  void erase_keyspace(KeyspaceId keyspace) {
    for (std::size_t family = 0; family < kSystemFamily; ++family) {
      if (!database_.populated[family]) continue;
      records::append_keyspace_prefix(key, keyspace);
      records::append_keyspace_prefix(value, keyspace + 1);
      added(family, writer(family).DeleteRange(key.view(), value.view()));
    }
  }

  // A family keeps its range deletions in memory, so only those that hold such records get one.
  void erase_objects(ObjectRange objects) {
    if (!snapshot_) snapshot_.emplace(store_);
    for (std::size_t family = 0; family < kTypeCount; ++family) {
      ObjectId& next = next_stored_object_[family];
      if (next < objects.first) {
        const PageId first{.object = objects.first, .type = static_cast<ValueType>(family)};
        const PageCursor pages(*snapshot_, first, Walk::kShort);
        next = pages.valid() ? pages.page().object : std::numeric_limits<ObjectId>::max();
      }
      if (next >= objects.end) continue;
      name_range(records::kPageTag, objects);
      dropped_bytes_[family] += database_.approximate_bytes(family, key.view(), value.view());
      added(family, writer(family).DeleteRange(key.view(), value.view()));
    }
    name_range(records::kOwnerTag, objects);
    added(kSystemFamily, writer(kSystemFamily).DeleteRange(key.view(), value.view()));
  }

  // So that a restart does not forget what there is to reclaim.
  void put_waste() {
    key.append(kWasteKey);
    for (std::size_t family = 0; family < kTypeCount; ++family) {
      append_little_endian(value, database_.dropped_bytes[family] + dropped_bytes_[family]);
    }
    put(kSystemFamily);
  }

  void ingest() {
    std::vector<rocksdb::IngestExternalFileArg> arguments;
    for (std::size_t family = 0; family < kFamilyCount; ++family) {
      if (writers_[family]) finish_file(family);
      if (paths_[family].empty()) continue;
      database_.populated[family] = true;
      rocksdb::IngestExternalFileArg& argument = arguments.emplace_back();
      argument.column_family = database_.families[family];
      argument.external_files = paths_[family];
      argument.options.move_files = true;
      argument.options.write_global_seqno = false;
    }
    if (arguments.empty()) return;
    // Without a snapshot the files may get sequence number 0: readers could then see the checkpoint
    // half done, and universal compaction could misorder it.
    const rocksdb::ManagedSnapshot held(database_.db.get());
    // RocksDB does not check its read of a file's last key.
    const VitalReads vital;
    const rocksdb::Status status = database_.db->IngestExternalFiles(arguments);
    if (!status.ok()) halt("cannot checkpoint to " + database_.path + ": " + status.ToString());
    paths_ = {};
    for (std::size_t family = 0; family < kTypeCount; ++family) {
      database_.dropped_bytes[family] += dropped_bytes_[family];
    }
  }

  void earn_merges() {
    for (std::size_t family = 0; family < kFamilyCount; ++family) {
      database_.merge_credit[family] += kMergesPerByte * written_bytes_[family];
    }
  }

 private:
  // Each file is a sorted run of its own, while its index and filter wait in memory for its end.
  static constexpr std::uint64_t kFileBytesMax = 256 * kMiB;
  static constexpr std::uint64_t kMergesPerByte = 2;

  void name_range(char tag, ObjectRange objects) {
    records::append_object_prefix(key, tag, objects.first);
    records::append_object_prefix(value, tag, objects.end);
  }

  rocksdb::SstFileWriter& writer(std::size_t family) {
    if (!writers_[family]) {
      writers_[family] = std::make_unique<rocksdb::SstFileWriter>(
          rocksdb::EnvOptions(database_.options), database_.options, database_.families[family],
          /*invalidate_page_cache=*/false);
      paths_[family].push_back(database_.new_draft_path());
      database_.check(writers_[family]->Open(paths_[family].back()), "checkpoint to");
    }
    return *writers_[family];
  }

  void added(std::size_t family, const rocksdb::Status& status) {
    database_.check(status, "checkpoint to");
    key.clear();
    value.clear();
    if (writers_[family]->FileSize() >= kFileBytesMax) finish_file(family);
  }

  void finish_file(std::size_t family) {
    database_.check(writers_[family]->Finish(), "checkpoint to");
    written_bytes_[family] += writers_[family]->FileSize();
    writers_[family].reset();
  }

  const Store& store_;
  Database& database_;
  std::optional<Snapshot> snapshot_;
  // The first that each family has, from the last range on.
  std::array<ObjectId, kTypeCount> next_stored_object_{};
  std::array<std::uint64_t, kTypeCount> dropped_bytes_{};
  std::array<std::uint64_t, kFamilyCount> written_bytes_{};
  std::array<std::unique_ptr<rocksdb::SstFileWriter>, kFamilyCount> writers_;
  std::array<std::vector<std::string>, kFamilyCount> paths_;
};

CheckpointWriter::CheckpointWriter(Store& store) : drafts_(std::make_unique<Drafts>(store)) {}

CheckpointWriter::~CheckpointWriter() = default;

void CheckpointWriter::put_head(KeyspaceId keyspace, const PlacedName& key, const Head& head) {
  records::append_head_key(drafts_->key, keyspace, key);
  records::append_head(drafts_->value, head);
  drafts_->put(family_of(head.type));
}

void CheckpointWriter::delete_head(KeyspaceId keyspace, const PlacedName& key, ValueType type) {
  records::append_head_key(drafts_->key, keyspace, key);
  drafts_->erase(family_of(type));
}

void CheckpointWriter::put_expiry(KeyspaceId keyspace, const ExpiryRecord& record) {
  records::append_expiry_key(drafts_->key, keyspace, record.due, record.name);
  append_little_endian(drafts_->value,
                       static_cast<std::uint8_t>(family_of(record.type) |
                                                 (record.simple ? 0 : records::kNeedsHead)));
  drafts_->put(kExpiryFamily);
}

void CheckpointWriter::delete_expiry(KeyspaceId keyspace, UnixMillis due, std::string_view name) {
  records::append_expiry_key(drafts_->key, keyspace, due, name);
  drafts_->erase(kExpiryFamily);
}

void CheckpointWriter::drop_keyspace(KeyspaceId keyspace) { drafts_->erase_keyspace(keyspace); }

void CheckpointWriter::put_page(const PageId& page, std::string_view bytes) {
  records::append_page_key(drafts_->key, page);
  drafts_->value.append(bytes);
  drafts_->put(family_of(page.type));
}

void CheckpointWriter::delete_page(const PageId& page) {
  records::append_page_key(drafts_->key, page);
  drafts_->erase(family_of(page.type));
}

void CheckpointWriter::put_owner(ObjectId object, KeyspaceId owner) {
  records::append_object_prefix(drafts_->key, records::kOwnerTag, object);
  append_little_endian(drafts_->value, owner);
  drafts_->put(kSystemFamily);
}

void CheckpointWriter::delete_owner(ObjectId object) {
  records::append_object_prefix(drafts_->key, records::kOwnerTag, object);
  drafts_->erase(kSystemFamily);
}

void CheckpointWriter::drop_objects(ObjectRange objects) { drafts_->erase_objects(objects); }

void CheckpointWriter::commit_early() { drafts_->ingest(); }

void CheckpointWriter::commit(const StoreState& state) {
  drafts_->key.append(kStateKey);
  drafts_->value.append(state.format());
  drafts_->put(kSystemFamily);
  drafts_->put_waste();
  drafts_->ingest();
  drafts_->earn_merges();
}

}  // namespace spillway
