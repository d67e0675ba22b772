#pragma once

#include <cstdint>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "spillway/clock.h"
#include "storage/rdb/format.h"
#include "storage/rdb/input.h"
#include "storage/rdb/value_visitor.h"

namespace spillway::rdb {

// RdbReader's part for the values of Redis's own types.
class ValueReader {
 public:
  explicit ValueReader(Input& input) : input_(input) {}
  ValueReader(const ValueReader&) = delete;
  ValueReader& operator=(const ValueReader&) = delete;

  // Without a visitor, it only checks the value.
  void read(TypeByte type, unsigned version, ValueVisitor* visitor);

 private:
  // Where the fields of an unpacked hash have their expiry.
  enum class FieldTimes : std::uint8_t { kNone, kAbsoluteBefore, kRelativeBefore, kAfter };

  // These two give an empty view when there is no visitor. The second outlasts later reads.
  std::string_view string();
  std::string_view string(ByteBuffer& copy);

  void read_string();
  void read_element();
  void read_hash(FieldTimes times);
  void read_zset(bool text_scores);
  void read_list_node();
  void skip_array();
  template <typename Form>
  void read_packed_elements();
  template <typename Form>
  void read_packed_hash();
  void read_packed_expiring_hash();
  template <typename Form>
  void read_packed_zset();

  double read_text_score();
  double parse_score(std::string_view text) const;
  double checked_score(double score) const;
  Expiry field_expiry(std::int64_t ms, std::int64_t none) const;

  Input& input_;
  ValueVisitor* visitor_ = nullptr;
  ByteBuffer name_;
  ByteBuffer value_;
};

}  // namespace spillway::rdb
