#include "storage/rdb/rdb_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <utility>

#include "spillway/text.h"
#include "storage/rdb/module_items.h"

namespace spillway {
namespace {

using rdb::Opcode;
using rdb::TypeByte;
using Kind = RdbRecord::Kind;

struct Form {
  std::optional<ValueType> type;
  // Empty if no value has this type byte.
  std::string_view encoding;
};

constexpr auto kForms = [] {
  using enum ValueType;
  std::array<Form, static_cast<std::size_t>(TypeByte::kArray) + 1> forms{};
  const auto set = [&](TypeByte byte, Form form) { forms[static_cast<std::size_t>(byte)] = form; };
  set(TypeByte::kString, {kString, "string"});
  set(TypeByte::kList, {kList, "linkedlist"});
  set(TypeByte::kListZiplist, {kList, "ziplist"});
  set(TypeByte::kListOfZiplists, {kList, "quicklist"});
  set(TypeByte::kListOfListpacks, {kList, "quicklist"});
  set(TypeByte::kSet, {kSet, "hashtable"});
  set(TypeByte::kSetIntset, {kSet, "intset"});
  set(TypeByte::kSetListpack, {kSet, "listpack"});
  set(TypeByte::kZsetWithTextScores, {kZset, "skiplist"});
  set(TypeByte::kZset, {kZset, "skiplist"});
  set(TypeByte::kZsetZiplist, {kZset, "ziplist"});
  set(TypeByte::kZsetListpack, {kZset, "listpack"});
  set(TypeByte::kHash, {kHash, "hashtable"});
  set(TypeByte::kHashZipmap, {kHash, "zipmap"});
  set(TypeByte::kHashZiplist, {kHash, "ziplist"});
  set(TypeByte::kHashListpack, {kHash, "listpack"});
  set(TypeByte::kEarlyExpiringHash, {kHash, "hashtable"});
  set(TypeByte::kExpiringHash, {kHash, "hashtable"});
  set(TypeByte::kEarlyExpiringHashListpack, {kHash, "listpackex"});
  set(TypeByte::kExpiringHashListpack, {kHash, "listpackex"});
  for (const TypeByte byte : {TypeByte::kStream1, TypeByte::kStream2, TypeByte::kStream3,
                              TypeByte::kStream4, TypeByte::kStream5}) {
    set(byte, {kStream, "stream"});
  }
  set(TypeByte::kModule, {std::nullopt, "module"});
  set(TypeByte::kArray, {std::nullopt, "array"});
  return forms;
}();

}  // namespace

RdbReader::RdbReader(File& file, std::string source, std::uint64_t offset)
    : input_(file, std::move(source), offset) {
  read_header();
}

RdbReader::RdbReader(std::string_view bytes, std::string source)
    : input_(bytes, std::move(source)) {
  read_header();
}

RdbReader::RdbReader(const rdb::Payload& payload)
    : input_(payload.records, "the payload"), version_(payload.version), in_payload_(true) {}

void RdbReader::read_header() {
  constexpr std::size_t kHeaderBytes = 9;
  const std::uint64_t start = offset();
  const std::string_view header = input_.bytes(kHeaderBytes);
  if (!rdb::has_magic(header)) fail_at(start, "this is not an RDB file");
  std::from_chars(header.end() - 3, header.end(), version_);
  if (version_ == 0 || !rdb::is_known_version(version_) || header != rdb::header_of(version_)) {
    fail_at(start, fmt::format("the RDB version {} is unknown: the newest known are {} and {}",
                               quote(header), rdb::header_of(rdb::kNewestRedisVersion),
                               rdb::header_of(rdb::kValkeyVersion)));
  }
}

const RdbRecord* RdbReader::next() {
  if (value_unread_) skip_value();
  if (ended_ || (in_payload_ && offset() == size())) return nullptr;
  // Only a key's metadata comes between its other opcodes and the key.
  if (!std::exchange(within_key_, false)) {
    key_.offset = offset();
    key_.expiry.reset();
  }
  for (;;) {
    const std::uint64_t start = offset();
    const std::uint8_t first = input_.byte();
    if (first < kForms.size()) return read_key(first);
    const auto opcode = static_cast<Opcode>(first);
    if (in_payload_ && opcode != Opcode::kLibrary && opcode != Opcode::kKeyMetadata) {
      return read_key(first);
    }
    if (read_key_attribute(opcode)) continue;
    if (opcode == Opcode::kKeyMetadata && version_ != rdb::kValkeyVersion) {
      within_key_ = skip_key_metadata();
      if (!within_key_) continue;
      other_ = {.kind = Kind::kModuleData, .offset = start, .type_name = "key metadata"};
      return &other_;
    }
    if (const RdbRecord* record = read_other(opcode, start); record != nullptr || ended_) {
      return record;
    }
    key_.offset = offset();
  }
}

bool RdbReader::read_key_attribute(Opcode opcode) {
  switch (opcode) {
    case Opcode::kExpiry:
      key_.expiry = from_unix_ms(input_.little_endian<std::int64_t>());
      if (key_.expiry == from_unix_ms(-1)) key_.expiry.reset();
      return true;
    case Opcode::kExpirySeconds:
      key_.expiry = UnixMillis(std::chrono::seconds(input_.little_endian<std::int32_t>()));
      return true;
    case Opcode::kFrequency:
      input_.byte();
      return true;
    case Opcode::kIdle:
    case Opcode::kEnterpriseRamIdle:
      input_.length();
      return true;
    default:
      return false;
  }
}

const RdbRecord* RdbReader::read_other(Opcode opcode, std::uint64_t start) {
  switch (opcode) {
    case Opcode::kAux:
      other_ = {.kind = Kind::kAux, .offset = start, .name = input_.string(name_)};
      other_.text = input_.string();
      return &other_;
    case Opcode::kLibrary:
      other_ = {.kind = Kind::kLibrary, .offset = start, .text = input_.string()};
      return &other_;
    case Opcode::kModuleAux:
      read_module_type();
      rdb::ModuleReader(input_, module_version_).skip_rest();
      other_ = {.kind = Kind::kModuleData, .offset = start, .type_name = module_name_};
      return &other_;
    case Opcode::kSelect:
      key_.database = input_.length();
      return nullptr;
    case Opcode::kTableSizes:
      skip_lengths(2);
      return nullptr;
    case Opcode::kSlotInfo:
      skip_lengths(3);
      return nullptr;
    case Opcode::kKeyMetadata:
      // Valkey's job of importing slots: its name, and their ranges.
      input_.skip_string();
      for (std::uint64_t left = input_.length(); left > 0; --left) skip_lengths(2);
      return nullptr;
    case Opcode::kEnd:
      read_end();
      return nullptr;
    default:
      fail_at(start, fmt::format("the type or opcode {} is unknown", static_cast<int>(opcode)));
  }
}

void RdbReader::read_end() {
  constexpr unsigned kFirstVersionWithChecksum = 5;
  ended_ = true;
  if (version_ < kFirstVersionWithChecksum) return;
  const std::uint64_t start = offset();
  const std::uint64_t actual = input_.checksum();
  const auto stated = input_.little_endian<std::uint64_t>();
  had_checksum_ = stated != 0;
  if (had_checksum_ && stated != actual) {
    fail_at(start, "the checksum is wrong, so something before it is damaged");
  }
}

const RdbRecord* RdbReader::read_key(std::uint8_t first) {
  if (first >= kForms.size() || kForms[first].encoding.empty()) {
    fail_at(offset() - 1, fmt::format("the type or opcode {} is unknown", first));
  }
  const Form& form = kForms[first];
  key_.type_byte = static_cast<TypeByte>(first);
  key_.type = form.type;
  key_.type_name = form.type ? type_name(*form.type) : form.encoding;
  key_.encoding = form.encoding;
  if (!in_payload_) key_.name = input_.string(name_);
  if (key_.type_byte == TypeByte::kModule) {
    read_module_type();
    key_.type_name = module_name_;
    for (auto index = static_cast<std::size_t>(ValueType::kBloom); index < kTypeCount; ++index) {
      const auto type = static_cast<ValueType>(index);
      if (type_name(type) == module_name_) key_.type = type;
    }
  }
  value_unread_ = true;
  return &key_;
}

void RdbReader::read_module_type() {
  rdb::ModuleType type = rdb::ModuleType::from_id(input_.length());
  module_name_ = std::move(type.name);
  module_version_ = type.version;
}

bool RdbReader::skip_key_metadata() {
  constexpr std::uint32_t kMayBeIgnored = 1;
  bool needed = false;
  for (std::uint64_t left = input_.length(); left > 0; --left) {
    if ((input_.little_endian<std::uint32_t>() & kMayBeIgnored) == 0) needed = true;
    rdb::ModuleReader(input_, 0).skip_rest();
  }
  return needed;
}

void RdbReader::skip_lengths(std::uint64_t count) {
  for (; count > 0; --count) input_.length();
}

void RdbReader::take_value(rdb::ValueVisitor* visitor) {
  ensure(std::exchange(value_unread_, false), "an RDB's value is read once, after its key");
  if (key_.type_byte != TypeByte::kModule) return values_.read(key_.type_byte, version_, visitor);
  rdb::ModuleReader items(input_, module_version_);
  if (visitor != nullptr) visitor->module_value(items);
  items.skip_rest();
}

}  // namespace spillway
