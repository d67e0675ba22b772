#include "loader/load_rdb.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "keyspace/unit.h"
#include "loader/load_value.h"
#include "spillway/prefetch.h"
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
    : reader_(reader), databases_(databases), settings_(settings), options_(std::move(options)) {}

bool RdbLoader::load_slice() {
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
  const auto database = static_cast<std::uint32_t>(key.database) + options_.database_offset;
  Keyspace& keyspace = databases_.at(database);
  const HashedName name(key.name);
  // These arrive while the value is read.
  prefetch(keyspace.resident().table().home_slot(name.hash));
  prefetch(keyspace.filter_block(name));

  Unit unit(databases_, nullptr, UnixMillis());
  Draft draft(unit, *key.type);
  if (!load_value(reader_, key, unit, settings_, draft)) {
    ++loaded_.empty_keys;
    return;
  }
  if (const Entry* entry = keyspace.load(name, *key.type); entry != nullptr && entry->live()) {
    reader_.fail_at(key.offset, describe(key) + " comes twice");
  }
  // No command leaves an earlier time.
  draft.overwrite(database, key.name,
                  key.expiry ? std::max(key.expiry, Expiry(from_unix_ms(1))) : std::nullopt);
  ++loaded_.keys;
  if (key.idle || key.frequency) {
    Usage& usage = keyspace.resident().find(name)->usage;
    keyspace.usage().set(usage, key.idle.value_or(std::chrono::seconds(0)),
                         key.frequency.value_or(keyspace.usage().frequency(usage)));
  }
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
  for (bool more = true; more;) {
    more = loader.load_slice();
    if (options.between_keys) options.between_keys(loader.loaded());
  }
  return std::move(loader.loaded());
}

}  // namespace spillway::loader
