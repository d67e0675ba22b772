#include "keyspace/checkpoint.h"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <numeric>

#include "spillway/byte_buffer.h"
#include "spillway/prefetch.h"
#include "storage/store/checkpoint_writer.h"

namespace spillway {
namespace {

constexpr std::size_t kLookAhead = 8;

struct Placed {
  Position position = 0;
  const Entry* entry = nullptr;
  const Prior* prior = nullptr;

  PlacedName key() const { return {position, entry->name()}; }
};

// A counting sort by the top bits of the position leaves only short runs to compare, unless hash
// tags crowd the keys into few slots.
std::vector<Placed> sort_changes(const Generation& generation, std::uint64_t position_seed) {
  const std::deque<Change>& changes = generation.changes;
  const int shift = std::countr_zero(kPositionEnd / std::bit_ceil(changes.size() / 32 + 1));
  std::vector<Position> positions;
  positions.reserve(changes.size());
  std::vector<std::uint32_t> starts((kPositionEnd >> shift) + 1);
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (i + kLookAhead < changes.size()) prefetch(changes[i + kLookAhead].entry);
    positions.push_back(position_of(changes[i].entry->name(), position_seed));
    ++starts[positions.back() >> shift];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  std::vector<Placed> sorted(changes.size());
  auto position = positions.begin();
  for (const Change& change : changes) {
    sorted[--starts[*position >> shift]] = {*position, change.entry, &change.prior};
    ++position;
  }
  for (std::size_t run = 0; run + 1 < starts.size(); ++run) {
    std::sort(sorted.begin() + starts[run], sorted.begin() + starts[run + 1],
              [](const Placed& left, const Placed& right) {
                if (left.position != right.position) return left.position < right.position;
                return left.entry->name() < right.entry->name();
              });
  }
  return sorted;
}

// Points each unknown prior at what the store holds, and returns the memory that those live in.
std::vector<Prior> settle(Checkpoint::Part& part, std::vector<Placed>& sorted, const Store& store,
                          WorkerPool& readers, PageChanges& pages) {
  constexpr std::size_t kBatchKeys = 64;
  part.replaced = {};
  for (const PageSet& orphan : part.generation->orphans) pages.drop(orphan);
  if (part.generation->unsettled == 0) return {};
  std::vector<Prior> priors(part.generation->unsettled);
  std::vector<std::uint32_t> unknown;
  unknown.reserve(priors.size());
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i + kLookAhead < sorted.size()) prefetch(sorted[i + kLookAhead].prior);
    if (sorted[i].prior->kind != Prior::Kind::kUnknown) continue;
    sorted[i].prior = &priors[unknown.size()];
    unknown.push_back(static_cast<std::uint32_t>(i));
  }

  // One long read costs the kernel as much as a few short ones.
  constexpr std::uint64_t kDenseBytesPerKey = 24 * kKiB;
  const bool dense = store.usage().total_bytes / unknown.size() < kDenseBytesPerKey;
  std::mutex pages_mutex;
  readers.run_in_parallel((unknown.size() + kBatchKeys - 1) / kBatchKeys, [&](std::size_t batch) {
    const std::size_t first = batch * kBatchKeys;
    const std::size_t count = std::min(kBatchKeys, unknown.size() - first);
    std::array<HeadQuery, kBatchKeys> keys;
    for (std::size_t i = 0; i < count; ++i) {
      const Placed& change = sorted[unknown[first + i]];
      keys[i] = {part.keyspace, change.key(), ValueType::kString};
    }
    const auto found = [&](std::size_t i, const Head& head) {
      priors[first + i] = Prior::of(head);
      if (!head.pages) return;
      const std::lock_guard lock(pages_mutex);
      pages.drop(head.pages);
    };
    store.read_heads(std::span(keys).first(count), found,
                     dense ? Store::Spacing::kDense : Store::Spacing::kScattered);
  });
  for (const Prior& prior : priors) {
    if (prior.present()) part.replaced.add(prior.expires());
  }
  return priors;
}

struct ExpiryChange {
  UnixMillis due;
  const Entry* entry = nullptr;
  bool added = false;
};

void write_expiries(KeyspaceId keyspace, std::vector<ExpiryChange>& changes,
                    CheckpointWriter& writer) {
  std::ranges::sort(changes, [](const ExpiryChange& left, const ExpiryChange& right) {
    if (left.due != right.due) return left.due < right.due;
    return left.entry->name() < right.entry->name();
  });
  for (const ExpiryChange& change : changes) {
    if (change.added) {
      writer.put_expiry(keyspace, {change.due, change.entry->name(), change.entry->type(),
                                   change.entry->simple()});
    } else {
      writer.delete_expiry(keyspace, change.due, change.entry->name());
    }
  }
}

void write_changes(KeyspaceId keyspace, const std::vector<Placed>& sorted,
                   CheckpointWriter& writer) {
  std::vector<ExpiryChange> expiries;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    if (i + kLookAhead < sorted.size()) {
      const char* ahead = reinterpret_cast<const char*>(sorted[i + kLookAhead].entry);
      for (const int offset : {0, 64, 128}) prefetch(ahead + offset);
      prefetch(sorted[i + kLookAhead].prior);
    }
    const Entry& entry = *sorted[i].entry;
    const Prior& prior = *sorted[i].prior;
    const bool same_family = entry.live() && prior.present() && entry.type() == prior.type;
    if (entry.live()) writer.put_head(keyspace, sorted[i].key(), entry.head());
    if (prior.present() && !same_family) writer.delete_head(keyspace, sorted[i].key(), prior.type);

    const Expiry due = entry.due();
    const bool same_due = due == prior.due();
    if (prior.due() && !same_due) expiries.push_back({*prior.due(), &entry, false});
    if (due && !(same_due && same_family && entry.simple() == prior.simple)) {
      expiries.push_back({*due, &entry, true});
    }
  }
  write_expiries(keyspace, expiries, writer);
}

}  // namespace

void write_checkpoint(Checkpoint& checkpoint, Store& store, WorkerPool& readers) {
  CheckpointWriter writer(store);
  StoreState state = checkpoint.state;
  PageChanges pages = checkpoint.pages;
  for (Checkpoint::Part& part : checkpoint.parts) {
    std::vector<Placed> sorted = sort_changes(*part.generation, state.position_seed);
    const std::vector<Prior> settled = settle(part, sorted, store, readers, pages);
    write_changes(part.keyspace, sorted, writer);
    const auto stored =
        std::ranges::find(state.databases, part.keyspace, &StoredDatabase::keyspace);
    // A staged keyspace has no counts there.
    if (stored == state.databases.end()) continue;
    stored->counts = stored->counts - part.replaced - part.generation->replaced_since_seal;
  }
  for (const KeyspaceId keyspace : checkpoint.dropped) writer.drop_keyspace(keyspace);
  pages.drop_objects_of(checkpoint.dropped, store);
  pages.write(writer);
  writer.commit(state);
  checkpoint.pages = std::move(pages);
  checkpoint.state = std::move(state);
}

}  // namespace spillway
