#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "spillway/value.h"
#include "storage/rdb/input.h"
#include "storage/rdb/payload.h"
#include "storage/rdb/rdb_error.h"
#include "storage/rdb/value_reader.h"
#include "storage/rdb/value_visitor.h"

namespace spillway {

// Its views last until the reader's next `next`.
struct RdbRecord {
  enum class Kind : std::uint8_t {
    kKey,
    kAux,         // `name` and `text`.
    kLibrary,     // `text` is the source of a library of functions.
    kModuleData,  // What a module keeps outside its values. `type_name` is the module's.
  };

  Kind kind = Kind::kKey;
  // Where it starts, which for a key is at its expiry if it has one.
  std::uint64_t offset = 0;
  std::string_view name;
  std::string_view text;

  // The rest is of keys.
  std::uint64_t database = 0;
  Expiry expiry;
  rdb::TypeByte type_byte = rdb::TypeByte::kString;
  // Nothing for an array, a vector set, or a value of another unknown module.
  std::optional<ValueType> type;
  // As TYPE replies, so also "array" or a module's name.
  std::string_view type_name;
  // In the file: "listpack", "ziplist", "hashtable" and so on.
  std::string_view encoding;
};

// Streams an RDB of any version up to Redis 8.8's and Valkey 9's, in memory that is bounded by its
// longest element. Any fault throws RdbError, after which it is of no more use. The checksum is at
// the end, so nothing that was read is sure before `next` has returned null.
//
//   while (const RdbRecord* record = reader.next()) {
//     if (record->kind == RdbRecord::Kind::kKey) reader.read_value(visitor);
//   }
class RdbReader {
 public:
  // These read the header. The file or the bytes must outlive it, and `source` is for messages.
  RdbReader(File& file, std::string source, std::uint64_t offset = 0);
  RdbReader(std::string_view bytes, std::string source);
  // Its records are libraries, or one key without a name.
  explicit RdbReader(const rdb::Payload& payload);

  // rdb::header_of gives its name.
  unsigned version() const { return version_; }
  // How far it has read. At the end, this is where an AOF's commands start.
  std::uint64_t offset() const { return input_.offset(); }
  // Of the whole file.
  std::uint64_t size() const { return input_.size(); }
  // At the end: whether there was a checksum to check.
  bool had_checksum() const { return had_checksum_; }

  // Null at the end. It skips the last key's value, if that is still unread.
  const RdbRecord* next();
  // One of these may follow each key. Skipping checks all that reading does, and is faster.
  void read_value(rdb::ValueVisitor& visitor) { take_value(&visitor); }
  void skip_value() { take_value(nullptr); }

  // For what the caller finds wrong at the place that has been reached, or with a whole record.
  [[noreturn]] void fail(std::string_view reason) const { input_.fail(reason); }
  [[noreturn]] void fail_at(std::uint64_t place, std::string_view reason) const {
    input_.fail_at(place, reason);
  }

 private:
  void read_header();
  // Tells whether the opcode is one of those that describe the next key.
  bool read_key_attribute(rdb::Opcode opcode);
  // Null for what the caller need not see.
  const RdbRecord* read_other(rdb::Opcode opcode, std::uint64_t start);
  void read_end();
  const RdbRecord* read_key(std::uint8_t first);
  void read_module_type();
  // Tells whether Redis needs the modules for it.
  bool skip_key_metadata();
  void skip_lengths(std::uint64_t count);
  void take_value(rdb::ValueVisitor* visitor);

  rdb::Input input_;
  rdb::ValueReader values_{input_};
  unsigned version_ = 0;
  bool in_payload_ = false;
  bool within_key_ = false;
  bool value_unread_ = false;
  bool ended_ = false;
  bool had_checksum_ = false;
  // Filled in by the opcodes that come before it.
  RdbRecord key_;
  RdbRecord other_;
  ByteBuffer name_;
  std::string module_name_;
  unsigned module_version_ = 0;
};

}  // namespace spillway
