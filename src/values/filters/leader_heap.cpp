#include "values/filters/leader_heap.h"

#include <array>

#include "spillway/error.h"
#include "values/filters/filter.h"
#include "values/tree_key.h"

namespace spillway {
namespace {

TreeKey prefix_of(std::uint32_t fingerprint) {
  return TreeKey().byte(kNotChunkTag).fixed(fingerprint, 4);
}

TreeKey key_of(const LeaderHeap::Entry& entry) {
  return prefix_of(entry.fingerprint).fixed(entry.serial, 4);
}

}  // namespace

LeaderHeap::Entry LeaderHeap::at(std::uint32_t place) const {
  std::array<char, sizeof(Entry)> bytes{};
  entries_.read(std::uint64_t{place} * sizeof(Entry), bytes);
  return load<Entry>(bytes.data());
}

Cursor LeaderHeap::record_of(const Entry& entry) const { return tree_.find(key_of(entry)); }

std::optional<LeaderHeap::Placed> LeaderHeap::find(std::string_view item,
                                                   std::uint32_t fingerprint) const {
  const TreeKey prefix = prefix_of(fingerprint);
  for (Cursor record = tree_.seek(prefix); record.valid() && record.key().starts_with(prefix);
       record.next()) {
    if (item_in(record) != item) continue;
    const auto place = load<std::uint32_t>(record.value().data());
    return Placed{place, at(place)};
  }
  return std::nullopt;
}

LeaderHeap::Plan LeaderHeap::plan(std::string_view item, Entry entry) const {
  const auto read_record = [&](const Entry& of) {
    ensure(of.serial == 0 || record_of(of).valid(), "a Top-K's leader has no record");
  };
  Plan plan;
  std::uint32_t place = 0;
  if (const std::optional<Placed> found = find(item, entry.fingerprint)) {
    place = found->place;
    entry.serial = found->entry.serial;
  } else {
    plan.newcomer = true;
    plan.top = at(0);
    read_record(plan.top);
    if (plan.top.serial != 0) entry.serial = plan.top.serial;
  }

  for (std::uint32_t child = 2 * place + 1; child < size_; child = 2 * place + 1) {
    Entry lesser = at(child);
    if (child + 1 < size_) {
      if (const Entry right = at(child + 1); right.count < lesser.count) {
        lesser = right;
        ++child;
      }
    }
    // It sinks past an equal only at the first step.
    if (lesser.count > entry.count || (lesser.count == entry.count && !plan.moves.empty())) break;
    read_record(lesser);
    plan.moves.push_back({place, lesser});
    place = child;
  }
  plan.moves.push_back({place, entry});
  return plan;
}

std::optional<std::string> LeaderHeap::apply(const Plan& plan, std::string_view item) {
  std::optional<std::string> expelled;
  if (plan.top.serial != 0) {
    const Cursor record = record_of(plan.top);
    expelled = item_in(record);
    tree_.erase(record);
  }
  if (plan.newcomer) put_record(plan.moves.back(), item);
  for (const Placed& move : plan.moves) {
    put_entry(move);
    if (move.entry.serial == 0 || plan.moves.size() == 1) continue;
    store(tree_.edit_value(record_of(move.entry)).data(), move.place);
  }
  return expelled;
}

void LeaderHeap::put_entry(const Placed& placed) {
  entries_.write(std::uint64_t{placed.place} * sizeof(Entry), plain_bytes(placed.entry));
}

void LeaderHeap::put_record(const Placed& placed, std::string_view item) {
  TreeKey value;
  tree_.put({key_of(placed.entry), value.append(plain_bytes(placed.place)).append(item)});
}

}  // namespace spillway
