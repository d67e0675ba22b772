#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "spillway/endian.h"
#include "storage/file/file_system.h"
#include "storage/rdb/format.h"

namespace spillway::rdb {

// The numbers and strings that an RDB is made of, from a file or from memory. A view lasts until
// the next read. Bytes that are missing or malformed throw RdbError.
class Input {
 public:
  using TakePiece = absl::FunctionRef<void(std::string_view)>;

  // What must be in memory whole: a key's name, an element, or a packed collection.
  static constexpr std::uint64_t kWholeStringBytesMax = 2 * kGiB;

  // The file or the bytes must outlive it. `source` is for messages.
  Input(File& file, std::string source, std::uint64_t offset);
  Input(std::string_view bytes, std::string source);

  std::uint64_t offset() const { return end_offset_ - buffered(); }
  std::uint64_t size() const { return size_; }
  // Of all that has been read.
  std::uint64_t checksum();

  [[noreturn]] void fail(std::string_view reason) const { fail_at(offset(), reason); }
  [[noreturn]] void fail_at(std::uint64_t place, std::string_view reason) const;

  std::string_view bytes(std::size_t count) {
    if (buffered() < count) [[unlikely]] {
      refill(count);
    }
    next_ += count;
    return {next_ - count, count};
  }
  template <typename Number>
  Number little_endian() {
    return load<Number>(bytes(sizeof(Number)).data());
  }
  std::uint8_t byte() { return little_endian<std::uint8_t>(); }
  std::uint64_t length() { return length_from(byte()); }

  std::string_view string() {
    const std::uint8_t first = byte();
    return first < kShortLengthEnd ? bytes(first) : string_from(first);
  }
  // The same, but the view is of `copy`, and so outlasts later reads.
  std::string_view string(ByteBuffer& copy) {
    copy.clear();
    copy.append(string());
    return copy.view();
  }
  // In bounded memory. A string of up to 1 MiB is one piece, and an empty one is none.
  void string_in_pieces(absl::FunctionRef<void(std::uint64_t size)> begin, TakePiece take);
  // Checks it all the same.
  void skip_string() {
    const std::uint8_t first = byte();
    if (first < kShortLengthEnd) {
      bytes(first);
    } else {
      skip_string_from(first);
    }
  }

 private:
  static constexpr std::uint8_t kShortLengthEnd = 64;

  struct LzfSizes {
    std::uint64_t packed;
    std::uint64_t plain;
  };

  std::size_t buffered() const { return static_cast<std::size_t>(end_ - next_); }
  void require(std::uint64_t count) const;
  void refill(std::size_t count);
  void pass(std::uint64_t count, TakePiece take);

  std::uint64_t length_from(std::uint8_t first) {
    return first < kShortLengthEnd ? first : long_length_from(first);
  }
  std::uint64_t long_length_from(std::uint8_t first);
  std::string_view string_from(std::uint8_t first);
  void skip_string_from(std::uint8_t first);
  std::string_view integer_text(std::int32_t number);

  LzfSizes lzf_sizes();
  std::string_view expand(LzfSizes sizes);
  void expand_in_pieces(LzfSizes sizes, TakePiece take);
  template <typename Literal, typename Repeat>
  void walk_lzf(LzfSizes sizes, Literal literal, Repeat repeat);

  File* file_ = nullptr;
  std::string source_;
  std::uint64_t size_;
  ByteBuffer window_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::uint64_t end_offset_;
  // `checksum_` covers all that is before this.
  const char* unsummed_ = nullptr;
  std::uint64_t checksum_ = 0;
  // Strings that the input does not have as they are.
  ByteBuffer decoded_;
};

}  // namespace spillway::rdb
