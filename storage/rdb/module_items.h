#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "spillway/clock.h"
#include "storage/rdb/input.h"
#include "storage/rdb/rdb_writer.h"

// The values of Redis's modules, which are series of tagged items.
namespace spillway::rdb {

struct ModuleType {
  // Nine characters, such as "MBbloom--".
  std::string name;
  // Of the module's own layout, below 1024.
  unsigned version = 0;

  static ModuleType from_id(std::uint64_t id);
  std::uint64_t id() const;
};

// Each read throws RdbError if the next item is of another kind.
class ModuleReader {
 public:
  ModuleReader(Input& input, unsigned version) : input_(input), version_(version) {}

  unsigned version() const { return version_; }
  // The kind of the next item.
  ModuleTag peek();
  // Whether no item is left.
  bool at_end() { return peek() == ModuleTag::kEnd; }

  std::uint64_t read_unsigned();
  std::int64_t read_signed() { return static_cast<std::int64_t>(read_unsigned()); }
  float read_float();
  double read_double();
  // The view lasts until the next read.
  std::string_view read_string();
  // In bounded memory. The size is known to be backed by bytes of the input, if packed ones.
  void read_string(absl::FunctionRef<void(std::uint64_t size)> begin, Input::TakePiece take);
  void skip_rest();

  // For items that make no sense.
  [[noreturn]] void fail(std::string_view reason) const { input_.fail(reason); }

 private:
  void expect(ModuleTag tag);

  Input& input_;
  unsigned version_;
  std::optional<ModuleTag> peeked_;
};

class ModuleWriter {
 public:
  // Begins the key.
  ModuleWriter(RdbWriter& out, std::string_view name, Expiry expiry, const ModuleType& type);

  void put_unsigned(std::uint64_t number);
  // Redis tags it as unsigned too.
  void put_signed(std::int64_t number) { put_unsigned(static_cast<std::uint64_t>(number)); }
  void put_float(float number);
  void put_double(double number);
  void put_string(std::string_view bytes);
  // Pieces of exactly `size` bytes in all must follow.
  void begin_string(std::uint64_t size);
  void put_piece(std::string_view piece) { out_.put_bytes(piece); }
  // After the last item.
  void finish() { put_tag(ModuleTag::kEnd); }

 private:
  void put_tag(ModuleTag tag) { out_.put_length(static_cast<std::uint8_t>(tag)); }

  RdbWriter& out_;
};

}  // namespace spillway::rdb
