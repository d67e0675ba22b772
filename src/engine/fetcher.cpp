#include "engine/fetcher.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <string>
#include <utility>

#include "commands/command_table.h"

namespace spillway {
namespace {

constexpr std::size_t kJobKeysMax = 8192;
constexpr std::size_t kJobBytesMax = kMiB;

ValueType type_expected_by(const CommandSpec& spec) {
  constexpr std::array<std::pair<Acl, ValueType>, 6> kTypes = {
      {{Acl::kHash, ValueType::kHash},
       {Acl::kList, ValueType::kList},
       {Acl::kSet, ValueType::kSet},
       {Acl::kSortedSet, ValueType::kZset},
       {Acl::kGeo, ValueType::kZset},
       {Acl::kStream, ValueType::kStream}}};
  for (const auto& [category, type] : kTypes) {
    if (has_any(spec.acl, category)) return type;
  }
  return ValueType::kString;
}

}  // namespace

struct Fetcher::Job {
  struct Item {
    KeyspaceId keyspace = 0;
    Position position = 0;
    std::string name;
    ValueType expected = ValueType::kString;
    std::uint32_t request = 0;

    bool read = false;
    std::optional<Head> head;
    std::string value;
  };

  // Any number of threads may share the work.
  void read_items(const Store& store) {
    while (bytes < kJobBytesMax) {
      const std::size_t index = next_item++;
      if (index >= items.size()) return;
      Item& item = items[index];
      const PlacedName key{item.position, item.name};
      try {
        store.read_heads(item.keyspace, {&key, 1}, item.expected,
                         [&](std::size_t, const Head& head) {
                           item.value = head.bytes;
                           item.head = head;
                           item.head->bytes = item.value;
                         });
      } catch (const StorageError&) {
        // The command meets the same error when it reads the key itself, and replies with it.
        continue;
      }
      item.read = true;
      bytes += item.value.size();
    }
  }

  ReadTicket ticket;
  std::size_t first_request = 0;
  std::size_t end_request = 0;
  std::vector<Item> items;
  std::atomic<std::size_t> next_item = 0;
  std::atomic<std::size_t> bytes = 0;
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
    request.spec->for_each_key(args, [&](std::size_t index) {
      if (wanted_.size() == kJobKeysMax) return;
      wanted_.push_back({HashedName(args.bytes(index)), keyspace, end});
      keyspace->resident().table().prefetch_slot(wanted_.back().name.hash);
    });
  }
  for (const Wanted& key : wanted_) key.keyspace->resident().table().prefetch_entry(key.name.hash);

  Plan plan{.end = end, .job = any_cold ? collect_cold(batch, blind_writes_too) : nullptr};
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

std::shared_ptr<Fetcher::Job> Fetcher::collect_cold(const RequestBatch& batch,
                                                    bool blind_writes_too) {
  std::shared_ptr<Job> job;
  for (const Wanted& key : wanted_) {
    const Request& request = batch[key.request];
    if (request.preparation == Preparation::kNothing && !blind_writes_too) continue;
    if (!key.keyspace->is_cold(key.name)) continue;
    if (!job) {
      job = std::make_shared<Job>();
      job->ticket = databases_.ticket_for_cold_names();
    }
    job->items.push_back({.keyspace = key.keyspace->id(),
                          .position = position_of(key.name.bytes, key.keyspace->position_seed()),
                          .name = std::string(key.name.bytes),
                          .expected = type_expected_by(*request.spec),
                          .request = key.request});
  }
  return job;
}

// A job is spread over threads only as far as other jobs leave them idle.
std::size_t Fetcher::lanes_for(const Job& job) const {
  return std::clamp<std::size_t>(readers_.size() / std::max<std::size_t>(jobs_under_way_, 1), 1,
                                 job.items.size());
}

std::size_t Fetcher::install(const Job& job) {
  std::size_t ready_end = job.end_request;
  const bool holds = databases_.holds(job.ticket);
  for (const Job::Item& item : job.items) {
    if (!item.read || !holds) {
      ready_end = std::min<std::size_t>(ready_end, item.request);
      continue;
    }
    const std::optional<std::uint32_t> database = databases_.index_of(item.keyspace);
    const HashedName name(item.name);
    if (!database || !databases_.at(*database).is_cold(name)) continue;
    databases_.at(*database).admit(name, item.head ? &*item.head : nullptr);
    ++databases_.ledger().statistics.fetched_keys;
  }
  return std::max(ready_end, job.first_request + 1);
}

}  // namespace spillway
