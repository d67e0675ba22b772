#include "keyspace/resident_set.h"

#include <algorithm>
#include <utility>

#include "spillway/error.h"

namespace spillway {
namespace {

// The record of a change or of an expiry, and its share of the checkpointer's sorting.
constexpr std::size_t kChangeBytes = sizeof(Change) + 24;
constexpr std::size_t kExpiryBytes = 40;
constexpr std::uint32_t kChangeMask = (1U << 30) - 1;

}  // namespace

ResidentSet::ResidentSet(Ledger& ledger) : ledger_(ledger) { count_table(); }

ResidentSet::~ResidentSet() {
  if (sealed_) land();
  while (destroy_some()) {
  }
  ledger_.resident_bytes -= table_bytes_;
}

Entry& ResidentSet::admit(const HashedName& name, const Head* head) {
  Entry* entry = Entry::create(name.bytes, head, head != nullptr ? head->bytes.size() : 0);
  entry->usage = ledger_.usage.of_loaded_key();
  ledger_.resident_bytes += entry->block_size();
  add_to_table(name, entry);
  return *entry;
}

Entry& ResidentSet::write(const HashedName& name, EntryTable::Slot* slot, const Head* head,
                          std::size_t value_size, Prior::Kind prior) {
  Entry* const old = slot != nullptr ? slot->entry() : nullptr;
  const bool was_open = old != nullptr && old->standing == ledger_.open_generation;
  const bool was_sealed = old != nullptr && !was_open && old->standing != Standing::kClean;
  const std::size_t counted = open_->bytes;
  if (!was_open) {
    Change& change = open_->changes.emplace_back();
    if (old == nullptr) change.prior.kind = prior;
    if (old != nullptr && old->live()) change.prior = Prior::of(old->head());
    open_->unsettled += change.prior.kind == Prior::Kind::kUnknown ? 1 : 0;
  }
  const std::size_t change = was_open ? old->change : open_->changes.size() - 1;

  Entry* entry = old;
  if (old != nullptr && !was_sealed && old->fits(head, value_size)) {
    entry->rewrite(head, value_size);
  } else {
    entry = Entry::create(name.bytes, head, value_size);
    entry->usage = old != nullptr && old->live() ? old->usage : ledger_.usage.of_new_key();
    ledger_.resident_bytes += entry->block_size();
    if (was_open) open_->bytes += entry->block_size() - old->block_size();
    old != nullptr ? slot->replace(entry) : add_to_table(name, entry);
    if (was_sealed) {
      old->standing = Standing::kReplaced;
    } else if (old != nullptr) {
      destroy(old);
    }
  }

  if (!was_open) open_->bytes += entry->block_size() + kChangeBytes;
  if (!was_open || entry != old) {
    open_->changes[change].entry = entry;
    entry->change = change & kChangeMask;
    entry->standing = ledger_.open_generation;
    ledger_.dirty_bytes += open_->bytes - counted;
  }
  entry->commit = static_cast<std::uint16_t>(ledger_.open_commit);
  return *entry;
}

void ResidentSet::forget_changes(std::size_t first, absl::FunctionRef<bool(const Entry&)> written) {
  std::deque<Change>& changes = open_->changes;
  std::size_t kept = first;
  for (std::size_t index = first; index < changes.size(); ++index) {
    Entry& entry = *changes[index].entry;
    if (!written(entry)) {
      entry.change = kept & kChangeMask;
      changes[kept++] = changes[index];
      continue;
    }
    open_->bytes -= entry.block_size() + kChangeBytes;
    ledger_.dirty_bytes -= entry.block_size() + kChangeBytes;
    entry.standing = Standing::kClean;
    if (!entry.live()) remove(entry);
  }
  changes.resize(kept);
}

void ResidentSet::schedule_expiry(const Entry& entry) {
  open_->schedule(entry);
  open_->bytes += kExpiryBytes;
  ledger_.dirty_bytes += kExpiryBytes;
  ++ledger_.new_expiries;
}

void ResidentSet::remove(Entry& entry) {
  const HashedName name(entry.name());
  table_.erase(name.hash, table_.find(name));
  count_table();
  destroy(&entry);
}

void ResidentSet::seal() {
  ensure(!sealed_ && !landed_, "a generation was sealed before the last was released");
  if (open_->changes.empty()) return;
  ledger_.dirty_bytes -= open_->bytes;
  ledger_.sealed_bytes += open_->bytes;
  sealed_ = std::exchange(open_, std::make_unique<Generation>());
}

bool ResidentSet::release_some() {
  constexpr std::size_t kSlice = 2048;
  constexpr std::size_t kLookAhead = 16;
  if (!landed_) return false;
  std::deque<Change>& changes = landed_->changes;
  for (std::size_t left = std::min(kSlice, changes.size()); left > 0; --left) {
    if (changes.size() > kLookAhead) prefetch(changes[kLookAhead].entry);
    Entry* entry = changes.front().entry;
    changes.pop_front();
    ledger_.sealed_bytes -= entry->block_size();
    landed_->bytes -= entry->block_size();
    if (entry->standing == Standing::kReplaced) {
      destroy(entry);
    } else if (entry->live()) {
      entry->standing = Standing::kClean;
    } else {
      remove(*entry);
    }
  }
  if (changes.empty()) ledger_.sealed_bytes -= std::exchange(landed_, nullptr)->bytes;
  return true;
}

bool ResidentSet::defragment_some() {
  // Larger blocks have pages of their own.
  constexpr std::size_t kSharedBlockBytesMax = std::size_t{14} * 1024;
  defragment_cursor_ = table_.visit_segment(defragment_cursor_, [&](EntryTable::Slot& slot) {
    const bool is_open = slot.entry()->standing == ledger_.open_generation;
    if (!is_open && slot.entry()->standing != Standing::kClean) return;
    const std::size_t bytes = slot.entry()->block_size();
    if (bytes > kSharedBlockBytesMax) return;
    slot.replace(static_cast<Entry*>(allocator::relocate(slot.entry(), bytes)));
    if (is_open) open_->changes[slot.entry()->change].entry = slot.entry();
  });
  return defragment_cursor_ != 0;
}

bool ResidentSet::destroy_some() {
  if (release_some()) return true;
  if (destroyed_) return false;
  destroy_cursor_ =
      table_.visit_segment(destroy_cursor_, [&](EntryTable::Slot& slot) { destroy(slot.entry()); });
  destroyed_ = destroy_cursor_ == 0;
  return true;
}

void ResidentSet::abandon() { ledger_.dirty_bytes -= std::exchange(open_->bytes, 0); }

void ResidentSet::add_to_table(const HashedName& name, Entry* entry) {
  table_.insert(name.hash, entry);
  count_table();
}

void ResidentSet::destroy(Entry* entry) {
  ledger_.resident_bytes -= entry->block_size();
  Entry::destroy(entry);
}

void ResidentSet::count_table() {
  ledger_.resident_bytes += table_.bytes() - table_bytes_;
  table_bytes_ = table_.bytes();
}

}  // namespace spillway
