#include "storage/store/checkpoint_writer.h"

#include <rocksdb/snapshot.h>
#include <rocksdb/sst_file_writer.h>

#include "storage/store/database.h"
#include "storage/store/records.h"

namespace spillway {

// The files of a checkpoint, before they belong to the store.
class CheckpointWriter::Drafts {
 public:
  explicit Drafts(Database& database) : database_(database) {}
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
    // Without a snapshot the files may get sequence number 0: readers could then see the checkpoint
    // half done, and universal compaction could misorder it.
    const rocksdb::ManagedSnapshot held(database_.db.get());
    const rocksdb::Status status = database_.db->IngestExternalFiles(arguments);
    if (!status.ok()) halt("cannot checkpoint to " + database_.path + ": " + status.ToString());
    paths_ = {};
  }

 private:
  // Each file is a sorted run of its own, while its index and filter wait in memory for its end.
  static constexpr std::uint64_t kFileBytesMax = 256 * kMiB;
  static constexpr std::uint64_t kMergesPerByte = 2;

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
    database_.merge_credit[family] += kMergesPerByte * writers_[family]->FileSize();
    writers_[family].reset();
  }

  Database& database_;
  std::array<std::unique_ptr<rocksdb::SstFileWriter>, kFamilyCount> writers_;
  std::array<std::vector<std::string>, kFamilyCount> paths_;
};

CheckpointWriter::CheckpointWriter(Store& store)
    : drafts_(std::make_unique<Drafts>(store.database())) {}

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

void CheckpointWriter::put_expiry(KeyspaceId keyspace, UnixMillis due, std::string_view name,
                                  ValueType type) {
  records::append_expiry_key(drafts_->key, keyspace, due, name);
  append_little_endian(drafts_->value, type);
  drafts_->put(kExpiryFamily);
}

void CheckpointWriter::delete_expiry(KeyspaceId keyspace, UnixMillis due, std::string_view name) {
  records::append_expiry_key(drafts_->key, keyspace, due, name);
  drafts_->erase(kExpiryFamily);
}

void CheckpointWriter::drop_keyspace(KeyspaceId keyspace) { drafts_->erase_keyspace(keyspace); }

void CheckpointWriter::commit(const StoreState& state) {
  drafts_->key.append(kStateKey);
  drafts_->value.append(state.format());
  drafts_->put(kSystemFamily);
  drafts_->ingest();
}

}  // namespace spillway
