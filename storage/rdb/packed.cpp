#include "storage/rdb/packed.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

namespace spillway::rdb {
namespace {

constexpr const char* kBadEntry = "has an entry of an unknown kind";
// In a ziplist or a zipmap, 4 bytes of length follow it.
constexpr std::uint8_t kLongLength = 0xfe;

std::int64_t with_sign(std::uint64_t bits, std::size_t bit_count) {
  return static_cast<std::int64_t>(bits << (64 - bit_count)) >> (64 - bit_count);
}

}  // namespace

void Packed::fail(std::string_view fault) const {
  input_.fail_at(start_, fmt::format("the {} here {}", form_, fault));
}

PackedEntry Packed::take_signed(std::size_t width) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, take_bytes(width).data(), width);
  return {.number = with_sign(bits, 8 * width)};
}

void Packed::take_end_mark() {
  if (!rest_.ends_with(kEndMark)) fail("lacks its end mark");
  rest_.remove_suffix(1);
}

void Packed::take_total_size() {
  if (take_number<std::uint32_t>() != whole_.size()) fail("gives a wrong size for itself");
}

Listpack::Listpack(Input& input) : Packed(input, "listpack") {
  take_end_mark();
  take_total_size();
  take_count<std::uint16_t>();
}

PackedEntry Listpack::take_long(std::uint8_t first) {
  constexpr std::array<std::size_t, 4> kIntegerWidths = {2, 3, 4, 8};
  const std::size_t left_before = rest_.size() + 1;
  PackedEntry entry;
  if (first < 0xe0) {
    entry.number = with_sign((first & 0x1fU) << 8 | take_byte(), 13);
  } else if (first < 0xf0) {
    entry.bytes = take_bytes((first & 0xfU) << 8 | take_byte());
  } else if (first == 0xf0) {
    entry.bytes = take_bytes(take_number<std::uint32_t>());
  } else if (first <= 0xf4) {
    entry = take_signed(kIntegerWidths[first - 0xf1U]);
  } else {
    fail(kBadEntry);
  }
  take_back_length(left_before - rest_.size());
  return entry;
}

// Seven bits a byte, with the top bit set in all but the first.
void Listpack::take_back_length(std::size_t size) {
  std::size_t width = (std::bit_width(size) + 6) / 7;
  // Before Redis 8.8, a size that fills its bytes exactly got one more.
  if (width > 1 && size + 1 == std::size_t{1} << 7 * width && rest_.starts_with('\0')) ++width;
  for (std::size_t more = 0; width > 0; more = 0x80) {
    if (take_byte() != (((size >> 7 * --width) & 0x7fU) | more)) fail(kBadBackLength);
  }
}

Ziplist::Ziplist(Input& input) : Packed(input, "ziplist") {
  take_end_mark();
  take_total_size();
  tail_offset_ = take_number<std::uint32_t>();
  take_count<std::uint16_t>();
}

bool Ziplist::done() const {
  if (!all_taken()) return false;
  if (taken_ > 0 && last_offset_ != tail_offset_) fail("gives a wrong place for its last entry");
  return true;
}

PackedEntry Ziplist::take() {
  ++taken_;
  const char* const start = rest_.data();
  std::size_t previous_size = take_byte();
  if (previous_size > kLongLength) fail(kBadEntry);
  if (previous_size == kLongLength) previous_size = take_number<std::uint32_t>();
  if (previous_size != last_size_) fail("has an entry with a wrong size for the one before");
  const PackedEntry entry = take_content();
  last_offset_ = static_cast<std::size_t>(start - whole_.data());
  last_size_ = static_cast<std::size_t>(rest_.data() - start);
  return entry;
}

PackedEntry Ziplist::take_content() {
  const std::uint8_t first = take_byte();
  if (first < 0x40) return {take_bytes(first)};
  if (first < 0x80) return {take_bytes((first & 0x3fU) << 8 | take_byte())};
  if (first < 0xc0) return {take_bytes(load_big_endian(take_bytes(4).data(), 4))};
  if (first > 0xf0 && first < 0xfe) return {.number = first - 0xf1};
  switch (first) {
    case 0xc0:
      return take_signed(2);
    case 0xd0:
      return take_signed(4);
    case 0xe0:
      return take_signed(8);
    case 0xf0:
      return take_signed(3);
    case 0xfe:
      return take_signed(1);
    default:
      fail(kBadEntry);
  }
}

Zipmap::Zipmap(Input& input) : Packed(input, "zipmap") {
  take_end_mark();
  take_count<std::uint8_t>();
  count_ *= 2;
}

PackedEntry Zipmap::take() {
  const bool is_value = taken_++ % 2 == 1;
  std::size_t size = take_byte();
  if (size > kLongLength) fail(kBadEntry);
  if (size == kLongLength) size = take_number<std::uint32_t>();
  const std::size_t padding = is_value ? take_byte() : 0;
  return {take_bytes(size + padding).substr(0, size)};
}

Intset::Intset(Input& input) : Packed(input, "intset") {
  width_ = take_number<std::uint32_t>();
  if (width_ != 2 && width_ != 4 && width_ != 8) fail(kBadEntry);
  const std::size_t count = take_number<std::uint32_t>();
  if (count * width_ != rest_.size()) fail("has a wrong count of entries");
}

PackedEntry Intset::take() {
  const PackedEntry entry = take_signed(width_);
  if (taken_++ > 0 && entry.number <= last_) fail("is out of order");
  last_ = entry.number;
  return entry;
}

}  // namespace spillway::rdb
