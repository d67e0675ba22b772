#include "keyspace/page_cache.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace spillway {

void PageCache::admit(const PageId& page, std::string_view bytes) {
  const PageName name(page);
  if (resident_.find(name.hashed()) != nullptr) return;
  const Head head{.bytes = bytes};
  ledger_.freshly_read_bytes += resident_.admit(name.hashed(), &head).block_size();
}

void PageCache::spill(Entry& entry) {
  ++ledger_.statistics.spilled_pages;
  resident_.remove(entry);
}

void PageCache::admit_in_passing(const PageId& page, std::string_view bytes) {
  admit(page, bytes);
  note_passed(page, bytes.size());
}

void PageCache::spill_passed(std::size_t goal, std::size_t kept_bytes) {
  for (; ledger_.resident_bytes > goal && passed_bytes_ > kept_bytes; passed_.pop_front()) {
    passed_bytes_ -= passed_.front().second;
    Entry* const entry = find(passed_.front().first);
    if (entry != nullptr && entry->standing == Standing::kClean &&
        !holds_.held(entry->bytes().data())) {
      spill(*entry);
    }
  }
}

void PageCache::forget_passed() {
  passed_.clear();
  passed_bytes_ = 0;
}

void PageCache::note_passed(const PageId& page, std::size_t bytes) {
  passed_.emplace_back(page, bytes);
  passed_bytes_ += bytes;
}

void PageCache::note_added(std::size_t bytes) {
  ledger_.freshly_read_bytes += bytes;
  added_bytes_ += bytes;
}

void PageCache::add(const PageId& page, std::string_view bytes) {
  const Head head{.bytes = bytes};
  note_added(
      resident_.write(PageName(page).hashed(), nullptr, &head, bytes.size(), Prior::Kind::kAbsent)
          .block_size());
}

Entry& PageCache::rewrite(Entry& entry, std::size_t size) {
  if (entry.standing != ledger_.open_generation) ++ledger_.edited_keys;
  const std::size_t old_bytes = entry.block_size();
  const PageName name(PageName::of(entry));
  const HashedName hashed = name.hashed();
  const Head head{.bytes = entry.bytes().substr(0, size)};
  Entry& written =
      resident_.write(hashed, resident_.table().find(hashed), &head, size, Prior::Kind::kLasting);
  note_added(written.block_size() - std::min(written.block_size(), old_bytes));
  return written;
}

void PageCache::remove(const PageId& page) {
  const PageName name(page);
  const HashedName hashed = name.hashed();
  resident_.write(hashed, resident_.table().find(hashed), nullptr, 0, Prior::Kind::kLasting);
}

// RocksDB keeps each range deletion in memory, so only a large object gets one.
void PageCache::drop(ValueType type, const PageSet& pages) {
  constexpr PageNumber kSinglyRemovedMax = 256;
  if (pages.last > kSinglyRemovedMax) {
    open_.owners.erase(pages.object);
    return open_.drop(pages);
  }
  for (PageNumber number = 1; number <= pages.last; ++number) remove({pages.object, number, type});
  if (pages.object >= first_new_object_) {
    open_.owners.erase(pages.object);
  } else {
    set_owner(pages.object, PageChanges::kNoOwner);
  }
}

void PageCache::discard(ValueType type, const PageSet& pages) {
  bool stored = false;
  for (PageNumber number = 1; number <= pages.last; ++number) {
    Entry* const entry = find({pages.object, number, type});
    const bool dirty = entry != nullptr && entry->standing != Standing::kClean;
    if (dirty) remove({pages.object, number, type});
    if (!dirty && entry != nullptr) resident_.remove(*entry);
    stored = stored || !dirty;
  }
  if (stored) open_.drop({pages.object, 0});
}

// The store knows nothing yet of the objects that have come to the keyspace since the last seal.
void PageCache::note_flush(KeyspaceId keyspace) {
  absl::erase_if(open_.owners, [&](const auto& owner) {
    if (owner.second == keyspace) open_.drop({owner.first, resident_.table().size()});
    return owner.second == keyspace;
  });
}

void PageCache::write_early() {
  if (added_bytes_ > ledger_.spare_disk_bytes) {
    throw StorageError("the disk is short of room for a value that does not fit in memory");
  }
  const auto is_new = [&](ObjectId object) { return object >= first_new_object_; };
  CheckpointWriter writer(store_);
  write_pages(resident_.open(), first_early_change_, is_new, writer);
  writer.commit_early();
  ++early_writes_;
  ledger_.spare_disk_bytes -= added_bytes_;
  ledger_.freshly_read_bytes += std::exchange(added_bytes_, 0);
  resident_.forget_changes(first_early_change_, [&](const Entry& entry) {
    const PageId page = PageName::of(entry);
    if (is_new(page.object)) note_passed(page, entry.bytes().size());
    return is_new(page.object);
  });
  first_early_change_ = resident_.open().changes.size();
}

PageChanges PageCache::seal() {
  resident_.seal();
  open_.generation = resident_.sealed();
  first_new_object_ = next_object_;
  added_bytes_ = first_early_change_ = 0;
  return std::exchange(open_, {});
}

void PageCache::land(const PageChanges& changes) {
  if (changes.generation != nullptr) resident_.land();
  unpurged_.add(changes.dropped);
}

// A pass looks at every page, so it waits until a fair share of them may be garbage.
bool PageCache::purge_some() {
  if (purging_.ranges().empty()) {
    if (unpurged_.pages() <= resident_.table().size() / 16) return false;
    purging_ = std::exchange(unpurged_, {});
    purging_.sort();
  }
  std::vector<Entry*> garbage;
  purge_cursor_ = resident_.table().visit_segment(purge_cursor_, [&](const EntryTable::Slot& slot) {
    Entry* const entry = slot.entry();
    if (entry->standing == Standing::kClean && purging_.contains(PageName::of(*entry).object)) {
      garbage.push_back(entry);
    }
  });
  for (Entry* entry : garbage) resident_.remove(*entry);
  // Segments merge as they empty, so a pass can miss some. It is repeated until it finds none.
  purged_any_ = purged_any_ || !garbage.empty();
  if (purge_cursor_ == 0 && !std::exchange(purged_any_, false)) purging_ = {};
  return true;
}

}  // namespace spillway
