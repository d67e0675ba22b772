#include "engine/warmer.h"

#include <spdlog/spdlog.h>

#include <optional>
#include <string>
#include <utility>

#include "storage/store/head_batch.h"

namespace spillway {

struct Warmer::Reading {
  void read_batch(const Store& store) {
    constexpr std::size_t kBatchKeys = 1024;
    constexpr std::size_t kBatchBytes = 256 * kKiB;
    try {
      if (!cursor) cursor.emplace(Snapshot(store), keyspace, PlacedName{resume_at}, Walk::kLong);
      batch.read(*cursor, kBatchBytes, kBatchKeys);
      finished = !cursor->valid();
    } catch (const StorageError& error) {
      spdlog::error("Warming memory failed: {}", error.what());
      finished = failed = true;
    }
  }

  KeyspaceId keyspace = 0;
  Position resume_at = 0;
  std::optional<HeadCursor> cursor;
  // Taken before the cursor was made.
  ReadTicket ticket;
  HeadBatch batch;
  bool finished = false;
  bool failed = false;
};

Warmer::Warmer(Databases& databases, const Store& store, WorkerPool& readers, Mailbox& mailbox)
    : databases_(databases), store_(store), readers_(readers), mailbox_(mailbox) {
  add_keyspaces();
}

Warmer::~Warmer() = default;

void Warmer::start() {
  if (!prepare_batch()) {
    if (filling_) pages_.start();
    return;
  }
  readers_.post([this] {
    reading_->read_batch(store_);
    mailbox_.post([this] {
      install_batch();
      start();
    });
  });
}

void Warmer::advance() {
  if (!std::exchange(restart_wanted_, false)) return;
  const bool idle = remaining_.empty();
  filling_ = true;
  add_keyspaces();
  if (idle) start();
}

void Warmer::add_keyspaces() {
  for (const std::uint32_t index : databases_.in_use()) {
    remaining_.insert(remaining_.begin(), databases_.at(index).id());
  }
}

void Warmer::run() {
  while (prepare_batch() && filling_) {
    reading_->read_batch(store_);
    install_batch();
  }
}

bool Warmer::worth_noting_names() const {
  // Beyond this, reading the whole store would burden the disk for too long.
  constexpr std::uint64_t kStoreToMemoryMax = 32;
  return databases_.ledger().cold_names.can_hold(databases_.cold().keys) &&
         store_.usage().total_bytes / kStoreToMemoryMax <= databases_.resident_limit();
}

bool Warmer::prepare_batch() {
  if (filling_ && databases_.nearly_full()) {
    stop_filling();
    if (!worth_noting_names()) remaining_.clear();
  }
  while (!remaining_.empty()) {
    const std::optional<std::uint32_t> index = databases_.index_of(remaining_.back());
    const bool finished = reading_ && reading_->finished;
    if (index && databases_.at(*index).cold().keys > 0 && !finished) break;
    remaining_.pop_back();
    reading_.reset();
  }
  if (remaining_.empty()) {
    reading_.reset();
    return false;
  }
  if (!reading_) reading_ = std::make_unique<Reading>();
  reading_->keyspace = remaining_.back();
  if (!reading_->cursor) reading_->ticket = databases_.ticket_for_any_names();
  return true;
}

void Warmer::install_batch() {
  const std::optional<std::uint32_t> index = databases_.index_of(reading_->keyspace);
  if (!index || reading_->failed) return;
  if (!databases_.holds(reading_->ticket)) {
    reading_->cursor.reset();
    reading_->finished = false;
    return;
  }

  Keyspace& keyspace = databases_.at(*index);
  const std::vector<HeadBatch::Item>& items = reading_->batch.items();
  std::vector<HashedName> names;
  names.reserve(items.size());
  for (const HeadBatch::Item& item : items) names.emplace_back(item.name);
  for (const HashedName& name : names) {
    touch(keyspace.resident().table().home_slot(name.hash));
    if (const void* block = keyspace.filter_block(name)) touch(block);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!keyspace.is_cold(names[i])) continue;
    if (filling_) {
      keyspace.admit(names[i], &items[i].head);
    } else {
      keyspace.note_stored_name(names[i]);
    }
  }
  if (reading_->finished) return keyspace.note_all_names_noted();
  reading_->resume_at = reading_->cursor->key().position;
}

}  // namespace spillway
