#pragma once

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/endian.h"
#include "storage/rdb/input.h"

// The forms in which Redis packs a small collection into one string. Each class reads that string
// from the input, and its views last until the input is next read. `take` gives the next entry, and
// fails if there is none. `done` checks the totals, so it must be asked until it says yes.
namespace spillway::rdb {

struct PackedEntry {
  using Digits = std::array<char, 20>;

  bool is_number() const { return bytes.data() == nullptr; }
  // The view may be of `digits`.
  std::string_view text(Digits& digits) const {
    if (!is_number()) return bytes;
    return {digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr};
  }

  std::string_view bytes;
  std::int64_t number = 0;
};

class Packed {
 public:
  std::size_t bytes_left() const { return rest_.size(); }
  [[noreturn]] void fail(std::string_view fault) const;

 protected:
  static constexpr char kEndMark = '\xff';

  Packed(Input& input, std::string_view form)
      : input_(input), form_(form), start_(input.offset()), whole_(input.string()), rest_(whole_) {}

  std::string_view take_bytes(std::size_t count) {
    if (count > rest_.size()) fail("ends in the middle of an entry");
    rest_.remove_prefix(count);
    return {rest_.data() - count, count};
  }
  template <typename Number>
  Number take_number() {
    return load<Number>(take_bytes(sizeof(Number)).data());
  }
  std::uint8_t take_byte() { return take_number<std::uint8_t>(); }
  PackedEntry take_signed(std::size_t width);

  // For the forms that end with a mark, and start with their size or their count.
  void take_end_mark();
  void take_total_size();
  template <typename Count>
  void take_count() {
    const auto count = take_number<Count>();
    // Longer ones are not counted.
    counted_ = count < (sizeof(Count) == 1 ? 0xfe : 0xffff);
    count_ = count;
  }
  bool all_taken() const {
    if (rest_.empty() && counted_ && taken_ != count_) fail("has a wrong count of entries");
    return rest_.empty();
  }

  const Input& input_;
  const std::string_view form_;
  const std::uint64_t start_;
  const std::string_view whole_;
  std::string_view rest_;
  bool counted_ = false;
  std::size_t count_ = 0;
  std::size_t taken_ = 0;
};

class Listpack : public Packed {
 public:
  explicit Listpack(Input& input);

  bool done() const { return all_taken(); }
  PackedEntry take() {
    ++taken_;
    const std::uint8_t first = take_byte();
    if (first >= 0xc0) return take_long(first);
    const PackedEntry entry =
        first < 0x80 ? PackedEntry{.number = first} : PackedEntry{take_bytes(first & 0x3fU)};
    if (take_byte() != 1 + entry.bytes.size()) fail(kBadBackLength);
    return entry;
  }
  std::int64_t take_integer() {
    const PackedEntry entry = take();
    if (!entry.is_number()) fail("has text in the place of a number");
    return entry.number;
  }

 private:
  static constexpr const char* kBadBackLength = "has an entry with a wrong back-length";

  PackedEntry take_long(std::uint8_t first);
  void take_back_length(std::size_t size);
};

class Ziplist : public Packed {
 public:
  explicit Ziplist(Input& input);

  bool done() const;
  PackedEntry take();

 private:
  PackedEntry take_content();

  std::size_t tail_offset_ = 0;
  std::size_t last_offset_ = 0;
  std::size_t last_size_ = 0;
};

// Names and values in turn.
class Zipmap : public Packed {
 public:
  explicit Zipmap(Input& input);

  bool done() const { return all_taken(); }
  PackedEntry take();
};

class Intset : public Packed {
 public:
  explicit Intset(Input& input);

  bool done() const { return rest_.empty(); }
  PackedEntry take();

 private:
  std::size_t width_ = 0;
  std::int64_t last_ = 0;
};

}  // namespace spillway::rdb
