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
  struct Overdue {
    ExpiryFront record;
    // Its bytes are kept apart.
    Head head;
    std::string bytes;
  };

  void read(const Store& store) {
    ExpiryCursor cursor(Snapshot(store), keyspace, front->due, front->name);
    std::size_t bytes = 0;
    for (; cursor.valid(); cursor.next()) {
      const ExpiryRecord record = cursor.record();
      if (record.due >= now || overdue.size() == limit || bytes > kMiB) {
        front = {record.due, std::string(record.name)};
        return;
      }
      const auto keep = [&](std::size_t /*index*/, const Head& head) {
        overdue.push_back({{record.due, std::string(record.name)}, head, std::string(head.bytes)});
        bytes += record.name.size() + head.bytes.size();
      };
      if (record.simple) {
        keep(0, {.type = record.type, .expiry = record.due});
      } else {
        const HeadQuery key{
            keyspace, {position_of(record.name, position_seed), record.name}, record.type};
        store.read_heads({&key, 1}, keep);
      }
    }
    front.reset();
  }

  KeyspaceId keyspace = 0;
  std::uint64_t position_seed = 0;
  ReadTicket ticket;
  UnixMillis now;
  std::size_t limit = 0;
  // Where to start, and then where to go on.
  std::optional<ExpiryFront> front;
  std::vector<Overdue> overdue;
  std::optional<std::string> failure;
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
  if (!enabled_ || suspended || clock_.instant() < retry_at_) return false;
  try {
    return expire_slice();
  } catch (const StorageError& error) {
    note_failure(error.what());
    return false;
  }
}

bool Expirer::expire_slice() {
  Unit unit(databases_, &committer_.builder(), clock_.now());
  // It must keep up with the writers: a few turns' worth of the expiries that they set.
  const std::size_t added = std::exchange(databases_.ledger().new_expiries, 0);
  slice_keys_ = std::clamp(slice_keys_ - slice_keys_ / 4 + 2 * added, kSliceKeysMin, kSliceKeysMax);
  std::size_t expired = 0;
  const Keyspace* most_overdue = nullptr;
  for (const std::uint32_t index : databases_.in_use()) {
    for (std::size_t last = 1; expired < slice_keys_ && last > 0; expired += last) {
      last = unit.expire_pending(index);
      committer_.builder().end_unit();
    }
    const Keyspace& keyspace = databases_.at(index);
    if (keyspace.expiry_front && keyspace.expiry_front->due < unit.now() &&
        (most_overdue == nullptr || keyspace.expiry_front->due < most_overdue->expiry_front->due)) {
      most_overdue = &keyspace;
    }
  }
  if (most_overdue != nullptr && !reading_) {
    read_records(*most_overdue, unit.now());
  }
  return expired >= slice_keys_;
}

void Expirer::read_records(const Keyspace& keyspace, UnixMillis now) {
  reading_ = true;
  auto records = std::make_shared<Records>(Records{.keyspace = keyspace.id(),
                                                   .position_seed = keyspace.position_seed(),
                                                   .ticket = databases_.ticket_for_any_names(),
                                                   .now = now,
                                                   .limit = slice_keys_,
                                                   .front = keyspace.expiry_front});
  readers_.post([this, records] {
    try {
      records->read(store_);
    } catch (const StorageError& error) {
      records->failure = error.what();
    }
    mailbox_.post([this, records] { act_on(*records); });
  });
}

// Records that cannot be used are read again, since the front has not moved.
void Expirer::act_on(const Records& records) {
  reading_ = false;
  if (records.failure) return note_failure(*records.failure);
  Unit unit(databases_, &committer_.builder(), clock_.now());
  const std::optional<std::uint32_t> index = databases_.index_of(records.keyspace);
  const bool clock_went_back = unit.now() < records.now;
  if (!enabled_ || suspended || !index || !databases_.holds(records.ticket) || clock_went_back) {
    return;
  }
  try {
    std::size_t expired = 0;
    for (const Records::Overdue& key : records.overdue) {
      if (expired >= records.limit) {
        databases_.at(*index).expiry_front = key.record;
        return;
      }
      Head head = key.head;
      head.bytes = key.bytes;
      expired += unit.expire_stored(*index, key.record.name, head);
      committer_.builder().end_unit();
    }
  } catch (const StorageError& error) {
    return note_failure(error.what());
  }
  databases_.at(*index).expiry_front = records.front;
}

void Expirer::note_failure(std::string_view reason) {
  spdlog::error("Expiring keys failed: {}", reason);
  retry_at_ = clock_.instant() + std::chrono::seconds(10);
}

}  // namespace spillway
