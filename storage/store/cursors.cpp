#include "storage/store/cursors.h"

#include "storage/store/database.h"
#include "storage/store/records.h"

namespace spillway {

namespace {

ByteBuffer end_of(KeyspaceId keyspace) {
  ByteBuffer end;
  records::append_keyspace_prefix(end, keyspace + 1);
  return end;
}

ByteBuffer end_of_tag(char tag) {
  ByteBuffer end;
  append_little_endian(end, static_cast<char>(tag + 1));
  return end;
}

}  // namespace

Snapshot::Snapshot(const Store& store) : state_(std::make_shared<State>(store.database())) {}

// The records of one family, from one key up to another.
class FamilyCursor {
 public:
  FamilyCursor(const Snapshot& snapshot, std::size_t family, std::string_view from, ByteBuffer end,
               Walk walk)
      : snapshot_(snapshot.state_),
        family_(family),
        end_bytes_(std::move(end)),
        end_(end_bytes_.view()) {
    rocksdb::ReadOptions options;
    options.snapshot = snapshot_->held.snapshot();
    options.iterate_upper_bound = &end_;
    if (walk == Walk::kLong) {
      options.fill_cache = false;
      options.readahead_size = 256 * kKiB;
    }
    const Database& database = snapshot_->database;
    iterator_.reset(database.db->NewIterator(options, database.families[family]));
    iterator_->Seek(from);
    note_move();
  }

  std::size_t family() const { return family_; }
  bool valid() const { return valid_; }
  std::string_view key() const { return iterator_->key().ToStringView(); }
  std::string_view value() const { return iterator_->value().ToStringView(); }
  void next() {
    iterator_->Next();
    note_move();
  }

 private:
  void note_move() {
    valid_ = iterator_->Valid();
    if (!valid_) snapshot_->database.check(iterator_->status(), "read");
  }

  std::shared_ptr<const Snapshot::State> snapshot_;
  std::size_t family_;
  ByteBuffer end_bytes_;
  rocksdb::Slice end_;
  std::unique_ptr<rocksdb::Iterator> iterator_;
  bool valid_ = false;
};

HeadCursor::HeadCursor(const Snapshot& snapshot, KeyspaceId keyspace, const PlacedName& from,
                       Walk walk) {
  ByteBuffer start;
  records::append_head_key(start, keyspace, from);
  for (std::size_t family = 0; family < kTypeCount; ++family) {
    if (!snapshot.state_->database.populated[family]) continue;
    families_.push_back(
        std::make_unique<FamilyCursor>(snapshot, family, start.view(), end_of(keyspace), walk));
  }
  choose_least();
}

HeadCursor::~HeadCursor() = default;

Head HeadCursor::head() const {
  return records::parse_head(static_cast<ValueType>(current_->family()), current_->value());
}

void HeadCursor::next() {
  current_->next();
  choose_least();
}

void HeadCursor::choose_least() {
  current_ = nullptr;
  for (const std::unique_ptr<FamilyCursor>& family : families_) {
    if (family->valid() && (current_ == nullptr || family->key() < current_->key())) {
      current_ = family.get();
    }
  }
  if (current_ != nullptr) key_ = records::parse_head_key(current_->key());
}

ExpiryCursor::ExpiryCursor(const Snapshot& snapshot, KeyspaceId keyspace, UnixMillis from_due,
                           std::string_view from_name) {
  ByteBuffer start;
  records::append_expiry_key(start, keyspace, from_due, from_name);
  family_ = std::make_unique<FamilyCursor>(snapshot, kExpiryFamily, start.view(), end_of(keyspace),
                                           Walk::kShort);
}

ExpiryCursor::~ExpiryCursor() = default;

bool ExpiryCursor::valid() const { return family_->valid(); }

ExpiryRecord ExpiryCursor::record() const {
  return records::parse_expiry(family_->key(), family_->value());
}

void ExpiryCursor::next() { family_->next(); }

PageCursor::PageCursor(const Snapshot& snapshot, const PageId& from, Walk walk) {
  ByteBuffer start;
  records::append_page_key(start, from);
  family_ = std::make_unique<FamilyCursor>(snapshot, family_of(from.type), start.view(),
                                           end_of_tag(records::kPageTag), walk);
}

PageCursor::~PageCursor() = default;

bool PageCursor::valid() const { return family_->valid(); }

PageId PageCursor::page() const {
  return records::parse_page_key(static_cast<ValueType>(family_->family()), family_->key());
}

std::string_view PageCursor::bytes() const { return family_->value(); }

void PageCursor::next() { family_->next(); }

void visit_owners(const Snapshot& snapshot, absl::FunctionRef<void(ObjectId, KeyspaceId)> visit) {
  for (FamilyCursor owners(snapshot, kSystemFamily, {&records::kOwnerTag, 1},
                           end_of_tag(records::kOwnerTag), Walk::kLong);
       owners.valid(); owners.next()) {
    std::string_view value = owners.value();
    if (owners.key().size() != records::kPrefixBytes)
      throw StorageError("a stored owner is malformed");
    visit(load_big_endian(owners.key().data() + 1), records::take<KeyspaceId>(value));
  }
}

}  // namespace spillway
