#include "loader/load_rdb.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "keyspace/unit.h"
#include "loader/load_value.h"
#include "spillway/text.h"

namespace spillway::loader {
namespace {

std::string describe(const RdbRecord& key) {
  constexpr std::size_t kShownBytesMax = 256;
  return fmt::format("the key {} in database {}", quote(key.name.substr(0, kShownBytesMax)),
                     key.database);
}

}  // namespace

RdbLoader::RdbLoader(RdbReader& reader, Databases& databases, const Settings& settings,
                     LoadOptions options)
    : reader_(reader),
      databases_(databases),
      settings_(settings),
      options_(std::move(options)),
      writer_(databases.pages().store(),
              std::clamp(databases.resident_limit() / 16, 256 * kKiB, 16 * kMiB)) {}

bool RdbLoader::read_slice() {
  constexpr std::size_t kSliceBytes = 256 * kKiB;
  const Ledger& ledger = databases_.ledger();
  const std::uint64_t end_offset = reader_.offset() + kSliceBytes;
  const std::size_t dirty_bytes_max = ledger.dirty_bytes + kSliceBytes;
  while (reader_.offset() < end_offset && ledger.dirty_bytes < dirty_bytes_max) {
    const RdbRecord* const record = reader_.next();
    if (record == nullptr) return false;
    load_record(*record);
  }
  return true;
}

bool RdbLoader::store_keys(std::chrono::milliseconds patience) {
  if (!stored_.valid()) {
    stored_ = std::async(std::launch::async, [this] { return writer_.write(cancelled_); });
  }
  if (stored_.wait_for(patience) != std::future_status::ready) return false;
  const std::optional<BulkWriter::Repeat> repeat = stored_.get();
  for (const auto& [database, target] : targets_) {
    if (!repeat) {
      target.keyspace->adopt_stored_keys(target.counts);
    } else if (target.keyspace->id() == repeat->keyspace) {
      reader_.fail_at(repeat->origin,
                      describe({.name = repeat->name, .database = database}) + " comes twice");
    }
  }
  return true;
}

void RdbLoader::load_record(const RdbRecord& record) {
  // A cluster's node, or an old server's scripts, can bring any number of them.
  constexpr std::size_t kAuxFieldsMax = 256;
  switch (record.kind) {
    case RdbRecord::Kind::kAux:
      if (loaded_.aux.size() < kAuxFieldsMax) loaded_.aux[std::string(record.name)] = record.text;
      return;
    case RdbRecord::Kind::kLibrary:
      loaded_.libraries.emplace_back(record.text);
      return;
    case RdbRecord::Kind::kModuleData:
      return skip(record);
    case RdbRecord::Kind::kKey:
      if (record.expiry && record.expiry < options_.drop_expired_before) {
        ++loaded_.expired_keys;
        return;
      }
      return can_hold(record) ? load_key(record) : skip(record);
  }
}

void RdbLoader::load_key(const RdbRecord& key) {
  if (key.database >= databases_.size()) {
    reader_.fail_at(key.offset, fmt::format("{} needs a higher `databases` setting than {}",
                                            describe(key), databases_.size()));
  }
  Unit unit(databases_, nullptr, UnixMillis());
  Draft draft(unit, *key.type);
  if (!load_value(reader_, key, unit, settings_, draft)) {
    ++loaded_.empty_keys;
    return;
  }
  Head head = draft.head();
  // No command leaves an earlier time.
  if (key.expiry) head.expiry = std::max(*key.expiry, from_unix_ms(1));
  auto& [keyspace, counts] = target_of(key);
  writer_.add(keyspace->id(), {position_of(key.name, keyspace->position_seed()), key.name}, head,
              key.offset);
  draft.hand_over(keyspace->id());
  counts.add(head.expiry.has_value());
  ++loaded_.keys;
}

RdbLoader::Target& RdbLoader::target_of(const RdbRecord& key) {
  Target& target = targets_[key.database];
  if (target.keyspace != nullptr) return target;
  const auto database = static_cast<std::uint32_t>(key.database) + options_.database_offset;
  if (const Keyspace& old = databases_.at(database); old.hot().keys + old.cold().keys > 0) {
    reader_.fail_at(key.offset, describe(key) + " comes after that database was written to");
  }
  // The writer needs a new keyspace.
  databases_.flush(database);
  target.keyspace = &databases_.at(database);
  target.keyspace->expect_stored_keys();
  return target;
}

void RdbLoader::skip(const RdbRecord& record) {
  if (!options_.on_skip) {
    reader_.fail_at(record.offset,
                    record.kind == RdbRecord::Kind::kKey
                        ? fmt::format("{} has the type {}, which Spillway cannot hold",
                                      describe(record), record.type_name)
                        : fmt::format("a module has data here ({}), which Spillway cannot hold",
                                      record.type_name));
  }
  ++loaded_.skipped;
  options_.on_skip(record);
}

Loaded load_rdb(RdbReader& reader, Databases& databases, const Settings& settings,
                const LoadOptions& options) {
  RdbLoader loader(reader, databases, settings, options);
  while (loader.read_slice()) options.between_slices();
  options.before_storing();
  do {
    options.between_slices();
  } while (!loader.store_keys(std::chrono::milliseconds(20)));
  return std::move(loader.loaded());
}

}  // namespace spillway::loader
