#include "storage/backup/backup_record.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "spillway/hash.h"

namespace spillway {
namespace {

constexpr std::uint64_t kVaultFormat = 1;

std::string with_check(std::string_view text) {
  return fmt::format("{}check {:016x}\n", text, hash_bytes(text, 0));
}

std::istream& operator>>(std::istream& input, UnixMillis& time) {
  std::int64_t ms = 0;
  input >> ms;
  time = from_unix_ms(ms);
  return input;
}

}  // namespace

const KeptIncr* BackupRecord::incr(std::uint64_t sequence) const {
  const auto found = std::ranges::find(incrs, sequence, &KeptIncr::sequence);
  return found != incrs.end() ? &*found : nullptr;
}

std::uint64_t BackupRecord::total_bytes() const {
  std::uint64_t bytes = store.bytes + (base ? base->bytes : 0);
  for (const KeptIncr& kept : incrs) bytes += kept.bytes;
  return bytes;
}

std::string BackupRecord::format() const {
  std::string text = fmt::format(
      "format {}\nbackup {} {} {} {}\nstore {} {} {} {} {} {} {}\n", kVaultFormat, id, lineage,
      to_unix_ms(time), copied_bytes, store.number, store.bytes, store.keys, store.position.file,
      store.position.offset, store.position.commit, to_unix_ms(store.since));
  if (base)
    text += fmt::format("base {} {} {}\n", base->bytes, base->hash, to_unix_ms(base->since));
  for (const KeptIncr& kept : incrs) {
    text += fmt::format("incr {} {} {}\n", kept.sequence, kept.salt, kept.bytes);
  }
  return with_check(text);
}

BackupRecord BackupRecord::parse(std::string_view text, const std::string& path) {
  const std::string_view checked = text.substr(0, text.rfind("check "));
  if (text != with_check(checked)) throw VaultDamage(path + " fails its checksum");
  BackupRecord record;
  std::istringstream input{std::string(checked)};
  for (std::string field; input >> field;) {
    if (field == "format") {
      std::uint64_t version = 0;
      input >> version;
      if (version > kVaultFormat)
        throw StorageError(path + " needs the newer Spillway that wrote it");
    } else if (field == "backup") {
      input >> record.id >> record.lineage >> record.time >> record.copied_bytes;
    } else if (field == "store") {
      KeptStore& kept = record.store;
      input >> kept.number >> kept.bytes >> kept.keys >> kept.position.file >>
          kept.position.offset >> kept.position.commit >> kept.since;
    } else if (field == "base") {
      KeptBase& kept = record.base.emplace();
      input >> kept.bytes >> kept.hash >> kept.since;
    } else if (field == "incr") {
      KeptIncr& kept = record.incrs.emplace_back();
      input >> kept.sequence >> kept.salt >> kept.bytes;
    } else {
      input.setstate(std::ios::failbit);
    }
    if (input.fail()) throw VaultDamage(path + " is malformed");
  }
  if (record.incr(record.store.position.file) == nullptr) throw VaultDamage(path + " is malformed");
  return record;
}

}  // namespace spillway
