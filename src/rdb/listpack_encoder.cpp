#include "rdb/listpack_encoder.h"

#include <algorithm>

#include "spillway/endian.h"
#include "values/listpack_size.h"

namespace spillway::rdb {
namespace {

constexpr std::size_t kUnknownCount = 0xffff;

}  // namespace

ListpackEncoder::ListpackEncoder() : bytes_(kEmptyListpackBytes - 1, '\0') {}

void ListpackEncoder::add(std::int64_t number) {
  const auto bits = static_cast<std::uint64_t>(number);
  const std::size_t size = listpack_integer_bytes(number);
  if (size <= 2) {
    append_big_endian(bytes_, size == 1 ? bits : 0xc000U | (bits & 0x1fffU), size);
  } else {
    // 0xf1 to 0xf4 start integers of 2, 3, 4 and 8 bytes.
    append_big_endian(bytes_, 0xf1 + std::min<std::size_t>(size - 3, 3), 1);
    bytes_.append(reinterpret_cast<const char*>(&bits), size - 1);
  }
  end_element(size);
}

void ListpackEncoder::add(std::string_view text) {
  if (const std::optional<std::int64_t> number = parse_integer(text)) return add(*number);
  const std::size_t header_bytes = listpack_string_header_bytes(text.size());
  if (header_bytes <= 2) {
    append_big_endian(bytes_, (header_bytes == 1 ? 0x80U : 0xe000U) | text.size(), header_bytes);
  } else {
    bytes_.push_back('\xf0');
    append_little_endian(bytes_, static_cast<std::uint32_t>(text.size()));
  }
  bytes_.append(text);
  end_element(header_bytes + text.size());
}

// Its size is read from the right, seven bits a byte, for as long as the top bit is set.
void ListpackEncoder::end_element(std::size_t size) {
  std::size_t more = 0;
  for (std::size_t left = listpack_back_length_bytes(size); left > 0; --left) {
    bytes_.push_back(static_cast<char>(((size >> (7 * (left - 1))) & 0x7fU) | more));
    more = 0x80;
  }
  ++elements_;
}

std::string_view ListpackEncoder::finish() {
  bytes_.push_back('\xff');
  store(bytes_.data(), static_cast<std::uint32_t>(bytes_.size()));
  store(bytes_.data() + 4, static_cast<std::uint16_t>(std::min(elements_, kUnknownCount)));
  return bytes_;
}

}  // namespace spillway::rdb
