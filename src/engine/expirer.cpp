#include "engine/expirer.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "keyspace/unit.h"
#include "storage/store/cursors.h"

namespace spillway {
namespace {

constexpr std::size_t kSliceKeysMin = 512;
constexpr std::size_t kSliceKeysMax = 32768;

}  // namespace

struct Expirer::Records {
  void read(const Store& store) {
    ExpiryCursor cursor(Snapshot(store), keyspace, front->due, front->name);
    std::size_t bytes = 0;
    for (; cursor.valid(); cursor.next()) {
      const auto [name, head] = cursor.record();
      if (*head.expiry >= now || overdue.size() == limit || bytes > kMiB) {
        front = {*head.expiry, std::string(name)};
        return;
      }
      overdue.emplace_back(name, head);
      bytes += name.size();
    }
    front.reset();
  }

  KeyspaceId keyspace = 0;
  ReadTicket ticket;
  UnixMillis now;
  std::size_t limit = 0;
  // Where to start, and then where to go on.
  std::optional<ExpiryFront> front;
  std::vector<std::pair<std::string, Head>> overdue;
  bool failed = false;
};

Expirer::Expirer(Databases& databases, const Store& store, Committer& committer,
                 WorkerPool& readers, Mailbox& mailbox, const Clock& clock)
    : databases_(databases),
      store_(store),
      committer_(committer),
      readers_(readers),
      mailbox_(mailbox),
      clock_(clock) {}

bool Expirer::expire_some() {
  if (!enabled_) return false;
  Unit unit(databases_, &committer_.builder(), clock_.now());
  // It must keep up with the writers: a few turns' worth of the expiries that they set.
  const std::size_t added = std::exchange(databases_.ledger().new_expiries, 0);
  slice_keys_ = std::clamp(slice_keys_ - slice_keys_ / 4 + 2 * added, kSliceKeysMin, kSliceKeysMax);
  std::size_t expired = 0;
  const Keyspace* most_overdue = nullptr;
  for (const std::uint32_t index : databases_.in_use()) {
    for (; expired < slice_keys_ && unit.expire_pending(index); ++expired) {
      committer_.builder().end_unit();
    }
    const Keyspace& keyspace = databases_.at(index);
    if (keyspace.expiry_front && keyspace.expiry_front->due < unit.now() &&
        (most_overdue == nullptr || keyspace.expiry_front->due < most_overdue->expiry_front->due)) {
      most_overdue = &keyspace;
    }
  }
  if (most_overdue != nullptr && !reading_ && clock_.instant() >= retry_at_) {
    read_records(*most_overdue, unit.now());
  }
  return expired == slice_keys_;
}

void Expirer::read_records(const Keyspace& keyspace, UnixMillis now) {
  reading_ = true;
  auto records = std::make_shared<Records>(Records{.keyspace = keyspace.id(),
                                                   .ticket = databases_.ticket_for_any_names(),
                                                   .now = now,
                                                   .limit = slice_keys_,
                                                   .front = keyspace.expiry_front});
  readers_.post([this, records] {
    try {
      records->read(store_);
    } catch (const StorageError& error) {
      spdlog::error("Expiring keys failed: {}", error.what());
      records->failed = true;
    }
    mailbox_.post([this, records] { act_on(*records); });
  });
}

// Records that cannot be used are read again, since the front has not moved.
void Expirer::act_on(const Records& records) {
  reading_ = false;
  if (records.failed) retry_at_ = clock_.instant() + std::chrono::seconds(10);
  Unit unit(databases_, &committer_.builder(), clock_.now());
  const std::optional<std::uint32_t> index = databases_.index_of(records.keyspace);
  const bool clock_went_back = unit.now() < records.now;
  if (records.failed || !enabled_ || !index || !databases_.holds(records.ticket) ||
      clock_went_back) {
    return;
  }
  for (const auto& [name, head] : records.overdue) {
    unit.expire_stored(*index, name, head);
    committer_.builder().end_unit();
  }
  databases_.at(*index).expiry_front = records.front;
}

}  // namespace spillway
