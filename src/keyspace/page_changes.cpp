#include "keyspace/page_changes.h"

#include <algorithm>
#include <utility>

#include "keyspace/page_name.h"
#include "storage/store/cursors.h"

namespace spillway {

void DroppedObjects::add(const DroppedObjects& others) {
  ranges_.insert(ranges_.end(), others.ranges_.begin(), others.ranges_.end());
  pages_ += others.pages_;
}

void DroppedObjects::sort() {
  std::ranges::sort(ranges_);
  std::vector<ObjectRange> joined;
  for (const ObjectRange& range : ranges_) {
    if (joined.empty() || joined.back().end < range.first) joined.push_back(range);
    joined.back().end = std::max(joined.back().end, range.end);
  }
  ranges_ = std::move(joined);
}

bool DroppedObjects::contains(ObjectId object) const {
  const auto range = std::ranges::upper_bound(ranges_, object, {}, &ObjectRange::end);
  return range != ranges_.end() && range->first <= object;
}

// Every object up to the last stored one has an owner in the store or is gone, so neighbours in
// this walk can share one range.
void PageChanges::drop_objects_of(std::span<const KeyspaceId> keyspaces, const Store& store) {
  constexpr std::uint64_t kUnknownPages = std::uint64_t{1} << 32;
  if (keyspaces.empty()) return;
  ObjectRange run;
  const auto end_run = [&] {
    if (run.end != 0) dropped.add(std::exchange(run, {}), kUnknownPages);
  };
  visit_owners(Snapshot(store), [&](ObjectId object, KeyspaceId owner) {
    const auto moved = owners.find(object);
    const bool lives_on = moved != owners.end() && moved->second != kNoOwner;
    if (lives_on || std::ranges::find(keyspaces, owner) == keyspaces.end()) return end_run();
    run = {run.end != 0 ? run.first : object, object + 1};
  });
  end_run();
}

void PageChanges::write(CheckpointWriter& writer) {
  dropped.sort();
  const auto lives = [&](ObjectId object) { return !dropped.contains(object); };
  if (generation != nullptr) write_pages(*generation, 0, lives, writer);
  for (const auto& [object, owner] : owners) {
    if (!lives(object)) continue;
    owner == kNoOwner ? writer.delete_owner(object) : writer.put_owner(object, owner);
  }
  for (const ObjectRange& objects : dropped.ranges()) writer.drop_objects(objects);
}

void write_pages(const Generation& generation, std::size_t first,
                 absl::FunctionRef<bool(ObjectId)> wanted, CheckpointWriter& writer) {
  std::vector<std::pair<PageId, const Entry*>> sorted;
  for (std::size_t index = first; index < generation.changes.size(); ++index) {
    const Change& change = generation.changes[index];
    // A page that was born and freed between two checkpoints never reaches the disk.
    if (!change.entry->live() && !change.prior.present()) continue;
    const PageId page = PageName::of(*change.entry);
    if (wanted(page.object)) sorted.emplace_back(page, change.entry);
  }
  std::ranges::sort(sorted);
  for (const auto& [page, entry] : sorted) {
    entry->live() ? writer.put_page(page, entry->bytes()) : writer.delete_page(page);
  }
}

}  // namespace spillway
