#include "engine/fetcher.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <utility>

#include "commands/command_table.h"
#include "keyspace/replacement.h"

namespace spillway {
namespace {

constexpr std::size_t kJobKeysMax = 8192;
constexpr std::size_t kJobBytesMax = kMiB;
// How many reads one thread has under way.
constexpr std::size_t kChunkKeysMax = 16;

ValueType type_expected_by(const CommandSpec& spec) {
  constexpr std::array<std::pair<Acl, ValueType>, 10> kTypes = {
      {{Acl::kHash, ValueType::kHash},
       {Acl::kList, ValueType::kList},
       {Acl::kSet, ValueType::kSet},
       {Acl::kSortedSet, ValueType::kZset},
       {Acl::kGeo, ValueType::kZset},
       {Acl::kStream, ValueType::kStream},
       {Acl::kBloom, ValueType::kBloom},
       {Acl::kCuckoo, ValueType::kCuckoo},
       {Acl::kCountMin, ValueType::kCountMin},
       {Acl::kTopK, ValueType::kTopK}}};
  for (const auto& [category, type] : kTypes) {
    if (has_any(spec.acl, category)) return type;
  }
  return ValueType::kString;
}

}  // namespace

struct Fetcher::Job {
  struct Item {
    std::uint32_t request = 0;
    bool read = false;
    std::size_t size = 0;
    std::optional<Head> head;
    std::string value;
  };

  // Any number of threads may share the work.
  void read_items(const Store& store) {
    while (!full) {
      const std::size_t first = next_item.fetch_add(chunk_keys);
      if (first >= items.size()) return;
      const std::size_t count = std::min(chunk_keys, items.size() - first);
      try {
        store.read_heads(std::span(queries).subspan(first, count),
                         [&](std::size_t at, const Head& head) {
                           Item& item = items[first + at];
                           item.size = head.bytes.size();
                           // One that would go past the cap is left for the next job.
                           const bool fits = bytes + item.size <= kJobBytesMax;
                           if (!fits) full = true;
                           if (!fits && first + at > 0) return;
                           item.value = head.bytes;
                           item.head = head;
                           item.head->bytes = item.value;
                           bytes += item.size;
                         });
      } catch (const StorageError&) {
        // The command meets the same error when it reads the key itself, and replies with it.
        continue;
      }
      for (Item& item : std::span(items).subspan(first, count))
        item.read = item.value.size() == item.size;
    }
  }

  // The queries view `names`, since a client's input may be gone before the job is.
  std::string names;
  std::vector<HeadQuery> queries;
  std::size_t chunk_keys = 1;
  ReadTicket ticket;
  std::size_t first_request = 0;
  std::size_t end_request = 0;
  std::vector<Item> items;
  std::atomic<std::size_t> next_item = 0;
  std::atomic<std::size_t> bytes = 0;
  std::atomic<bool> full = false;
  std::atomic<std::size_t> lanes_left = 0;
  // The executor takes it out, so that what it holds is never freed by a reader.
  std::function<void(std::size_t)> done;
};

Fetcher::Fetcher(Databases& databases, const Store& store, WorkerPool& readers, Mailbox& mailbox)
    : databases_(databases),
      store_(store),
      readers_(readers),
      mailbox_(mailbox),
      select_(find_command(Arguments(std::array<std::string_view, 2>{"select", "0"}))) {}

Fetcher::Plan Fetcher::look_ahead(const RequestBatch& batch, std::size_t first,
                                  std::uint32_t database, bool blind_writes_too) {
  wanted_.clear();
  Keyspace* keyspace = &databases_.at(database);
  bool any_cold = keyspace->cold().keys > 0;
  bool any_members = false;
  auto end = static_cast<std::uint32_t>(first);
  for (; end < batch.size() && wanted_.size() < kJobKeysMax; ++end) {
    const Request& request = batch[end];
    if (request.spec == nullptr) continue;
    if (request.preparation > Preparation::kNothing) break;
    const Arguments args = batch.arguments(request);
    if (request.spec == select_) [[unlikely]] {
      const auto index = static_cast<std::uint64_t>(parse_integer(args.bytes(1)).value_or(-1));
      if (index < databases_.size()) keyspace = &databases_.at(static_cast<std::uint32_t>(index));
      any_cold = any_cold || keyspace->cold().keys > 0;
    }
    any_members = any_members || request.spec->members[0] != 0;
    request.spec->for_each_key(args, [&](std::size_t index) {
      if (wanted_.size() == kJobKeysMax) return;
      const HashedName name(args.bytes(index));
      wanted_.push_back({name, keyspace, end, keyspace->resident().table().home_slot(name.hash)});
    });
  }
  prefetch_entries();
  if (any_members) prefetch_members(batch);

  const bool none_blind =
      blind_writes_too ||
      (databases_.events != nullptr && has_any(databases_.events->wanted, kReplacementEvents));
  Plan plan{.end = end, .job = any_cold ? collect_cold(batch, none_blind) : nullptr};
  if (plan.job) {
    plan.job->first_request = first;
    plan.job->end_request = end;
  }
  return plan;
}

void Fetcher::start(const Plan& plan, std::function<void(std::size_t)> done) {
  ++jobs_under_way_;
  plan.job->done = std::move(done);
  const std::size_t lanes = lanes_for(*plan.job);
  plan.job->lanes_left = lanes;
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    readers_.post([this, job = plan.job] {
      job->read_items(store_);
      if (--job->lanes_left > 0) return;
      mailbox_.post([this, job] {
        --jobs_under_way_;
        std::exchange(job->done, nullptr)(install(*job));
      });
    });
  }
}

std::size_t Fetcher::run(const Plan& plan) {
  readers_.run_in_parallel(lanes_for(*plan.job),
                           [&](std::size_t) { plan.job->read_items(store_); });
  return install(*plan.job);
}

// Cache misses overlap best in loops that do nothing else.
void Fetcher::prefetch_entries() {
  for (const Wanted& key : wanted_) touch(key.address);
  for (Wanted& key : wanted_) {
    key.address = key.keyspace->resident().table().likely_entry(key.name.hash);
  }
  for (const Wanted& key : wanted_) {
    if (key.address != nullptr) touch_two_lines(key.address);
  }
}

void Fetcher::prefetch_members(const RequestBatch& batch) {
  for (const Wanted& key : wanted_) {
    if (key.address == nullptr) continue;
    const Request& request = batch[key.request];
    for (const std::size_t index : request.spec->members) {
      if (index == 0 || index >= request.word_count) break;
      members_.add(*static_cast<const Entry*>(key.address), batch.arguments(request).bytes(index));
    }
  }
  members_.run();
}

std::shared_ptr<Fetcher::Job> Fetcher::collect_cold(const RequestBatch& batch,
                                                    bool blind_writes_too) {
  for (const Wanted& key : wanted_) {
    if (const void* block = key.keyspace->filter_block(key.name); block && !key.address)
      touch(block);
  }
  std::erase_if(wanted_, [&](const Wanted& key) {
    const bool blind = batch[key.request].preparation == Preparation::kNothing;
    return (blind && !blind_writes_too) || !key.keyspace->is_cold(key.name);
  });
  if (wanted_.empty()) return nullptr;

  auto job = std::make_shared<Job>();
  job->ticket = databases_.ticket_for_cold_names();
  job->chunk_keys =
      std::clamp<std::size_t>(kJobBytesMax / 4 / (typical_bytes_ + 1), 1, kChunkKeysMax);
  for (const Wanted& key : wanted_) job->names += key.name.bytes;
  job->queries.reserve(wanted_.size());
  job->items.reserve(wanted_.size());
  std::string_view names = job->names;
  for (const Wanted& key : wanted_) {
    job->queries.push_back(key.keyspace->query(names.substr(0, key.name.bytes.size()),
                                               type_expected_by(*batch[key.request].spec)));
    job->items.push_back({.request = key.request});
    names.remove_prefix(key.name.bytes.size());
  }
  return job;
}

// A job is spread over threads only as far as other jobs leave them idle.
std::size_t Fetcher::lanes_for(const Job& job) const {
  const std::size_t keys =
      std::clamp<std::size_t>(kJobBytesMax / (typical_bytes_ + 1), 1, job.items.size());
  return std::clamp<std::size_t>(readers_.size() / std::max<std::size_t>(jobs_under_way_, 1), 1,
                                 (keys + job.chunk_keys - 1) / job.chunk_keys);
}

std::size_t Fetcher::install(const Job& job) {
  std::size_t ready_end = job.end_request;
  const bool holds = databases_.holds(job.ticket);
  typical_bytes_ -= typical_bytes_ / 4;
  for (std::size_t at = 0; at < job.items.size(); ++at) {
    const Job::Item& item = job.items[at];
    typical_bytes_ = std::max(typical_bytes_, item.size);
    if (!item.read || !holds) {
      ready_end = std::min<std::size_t>(ready_end, item.request);
      continue;
    }
    const std::optional<std::uint32_t> database = databases_.index_of(job.queries[at].keyspace);
    const HashedName name(job.queries[at].key.name);
    if (!database || !databases_.at(*database).is_cold(name)) continue;
    databases_.at(*database).admit(name, item.head ? &*item.head : nullptr);
    ++databases_.ledger().statistics.fetched_keys;
  }
  return std::max(ready_end, job.first_request + 1);
}

}  // namespace spillway
