// How a unit deletes keys and hash fields that are overdue. That is no edit of the command's: it is
// logged by itself, and stands even if the command fails.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <span>
#include "keyspace/key_body.h"
#include "keyspace/unit.h"
#include "values/hash/expired_fields.h"

namespace spillway {
namespace {

constexpr std::size_t kBatchFields = 128;

}  // namespace

std::size_t Unit::expire_pending(std::uint32_t database) {
  Keyspace& keyspace = databases_.at(database);
  for (Generation* generation : {keyspace.resident().sealed(), &keyspace.resident().open()}) {
    if (generation == nullptr) continue;
    if (Entry* entry = generation->find_overdue(now_)) {
      // The name must outlive its entry.
      const std::string name(entry->name());
      return expire_some({*this, keyspace, database, HashedName(name), entry}, kBatchFields);
    }
  }
  return 0;
}

std::size_t Unit::expire_stored(std::uint32_t database, std::string_view name, const Head& head) {
  ensure(!head.simple() || overdue(head.expiry), "a key was to expire before its time");
  Keyspace& keyspace = databases_.at(database);
  const HashedName hashed(name);
  Entry* const entry =
      keyspace.is_cold(hashed) ? &keyspace.admit(hashed, &head) : keyspace.resident().find(hashed);
  if (entry == nullptr || !overdue(entry->due())) return 0;
  return expire_some({*this, keyspace, database, hashed, entry}, kBatchFields);
}

std::size_t Unit::expire_some(const Key& key, std::size_t fields_max) {
  end_rehearsal();
  depend_on_everything();
  if (!overdue(key.expiry())) return expire_fields(key, fields_max);
  log(key.database_, std::array<std::string_view, 2>{"DEL", key.name()});
  watches().note_change(key.database_, key.name());
  notify({EventClass::kExpired, "expired", key.database_, key.name()});
  key.keyspace_.erase(key.name_);
  ++databases_.ledger().edited_keys;
  ++databases_.ledger().statistics.expired_keys;
  return 1;
}

std::size_t Unit::expire_fields(const Key& key, std::size_t fields_max) {
  Unit apart(databases_, log_, now_);
  KeyBody hash({apart, key.keyspace_, key.database_, key.name_, key.entry_}, ValueType::kHash);
  std::size_t expired = 0;
  try {
    while (expired < fields_max && overdue(hash.head().part_expiry)) {
      const std::vector<std::string> fields = remove_expired_fields(hash, now_, kBatchFields);
      std::vector<std::string_view> words = {"HDEL", key.name()};
      words.insert(words.end(), fields.begin(), fields.end());
      if (fields.empty()) continue;
      log(key.database_, words);
      notify(
          {EventClass::kHash, "hexpired", key.database_, key.name(), std::span(words).subspan(2)});
      expired += fields.size();
    }
  } catch (const StorageError& error) {
    if (apart.edits() > 0) halt(std::string("expiring fields failed half way: ") + error.what());
    throw;
  }
  if (!hash.key().exists()) notify({EventClass::kGeneric, "del", key.database_, key.name()});
  databases_.ledger().statistics.expired_fields += expired;
  return std::max<std::size_t>(expired, 1);
}

}  // namespace spillway
