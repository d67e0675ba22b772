#include "values/string/bitmap.h"

#include <array>
#include <bit>

#include "spillway/endian.h"
#include "values/string/bit_runs.h"

namespace spillway {
namespace {

__extension__ using Uint128 = unsigned __int128;

// The up to nine bytes that a field touches, at the top of one number.
class Window {
 public:
  Window(const String& string, BitField field)
      : field_(field),
        shift_(128 - field.width - static_cast<unsigned>(field.offset % 8)),
        mask_(((Uint128{1} << field.width) - 1) << shift_) {
    string.read(field.first_byte(), std::span(bytes_).first(field.bytes()));
  }

  std::uint64_t get() const { return static_cast<std::uint64_t>((number() & mask_) >> shift_); }

  std::string_view bytes_with(std::uint64_t value) {
    const Uint128 changed = (number() & ~mask_) | ((Uint128{value} << shift_) & mask_);
    store(&bytes_[0], __builtin_bswap64(static_cast<std::uint64_t>(changed >> 64)));
    store(&bytes_[8], __builtin_bswap64(static_cast<std::uint64_t>(changed)));
    return {bytes_.data(), field_.bytes()};
  }

 private:
  Uint128 number() const {
    return Uint128{load_big_endian(&bytes_[0])} << 64 | load_big_endian(&bytes_[8]);
  }

  BitField field_;
  unsigned shift_;
  Uint128 mask_;
  std::array<char, 16> bytes_{};
};

// The bits of its byte from this one on.
std::uint8_t bits_from(std::uint64_t offset) {
  return static_cast<std::uint8_t>(0xffU >> (offset % 8));
}

std::uint64_t ones_in(int byte) {
  return static_cast<std::uint64_t>(std::popcount(static_cast<std::uint8_t>(byte)));
}

}  // namespace

std::uint64_t Bitmap::get(BitField field) const { return Window(*this, field).get(); }

void Bitmap::set(BitField field, std::uint64_t value) {
  write(field.first_byte(), Window(*this, field).bytes_with(value));
}

bool Bitmap::exchange(std::uint64_t offset, bool bit) {
  const unsigned mask = 0x80U >> (offset % 8);
  const std::uint8_t byte = byte_at(offset / 8);
  const bool old = (byte & mask) != 0;
  if (old == bit) {
    extend_to(offset / 8 + 1);
  } else {
    const auto changed = static_cast<char>(byte ^ mask);
    write(offset / 8, {&changed, 1});
  }
  return old;
}

std::uint64_t Bitmap::count(std::uint64_t begin, std::uint64_t end) const {
  std::uint64_t ones = 0;
  scan(begin / 8, (end + 7) / 8 - begin / 8, Holes::kSkip,
       [&](std::size_t, std::string_view piece) {
         ones += count_ones(piece);
         return true;
       });
  if (begin % 8 != 0) ones -= ones_in(byte_at(begin / 8) & ~bits_from(begin));
  if (end % 8 != 0) ones -= ones_in(byte_at(end / 8) & bits_from(end));
  return ones;
}

std::optional<std::uint64_t> Bitmap::find(bool bit, std::uint64_t begin, std::uint64_t end) const {
  std::uint64_t found = end;
  const auto look_in = [&](std::size_t offset, std::uint8_t byte, std::uint8_t wanted) {
    const auto matches = static_cast<std::uint8_t>((bit ? byte : ~byte) & wanted);
    if (matches != 0) found = 8 * offset + static_cast<unsigned>(std::countl_zero(matches));
  };
  if (begin % 8 != 0) look_in(begin / 8, byte_at(begin / 8), bits_from(begin));
  if (found == end) {
    const std::size_t first_byte = (begin + 7) / 8;
    scan(first_byte, (end + 7) / 8 - first_byte, bit ? Holes::kSkip : Holes::kZeros,
         [&](std::size_t offset, std::string_view piece) {
           const std::size_t passed = uniform_prefix_size(piece, !bit);
           if (passed == piece.size()) return true;
           look_in(offset + passed, load<std::uint8_t>(&piece[passed]), 0xff);
           return false;
         });
  }
  return found < end ? std::optional(found) : std::nullopt;
}

std::uint8_t Bitmap::byte_at(std::size_t offset) const {
  char byte = 0;
  read(offset, {&byte, 1});
  return static_cast<std::uint8_t>(byte);
}

}  // namespace spillway
