#include "storage/rdb/input.h"

#include <fmt/core.h>
#include <lzf.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "storage/rdb/rdb_error.h"

namespace spillway::rdb {
namespace {

constexpr std::size_t kPieceBytes = kMiB;
// Three bytes of LZF repeat at most 264, from at most 8 KiB back.
constexpr std::uint64_t kLzfRatioMax = 88;
constexpr std::size_t kLzfWindowBytes = 8 * kKiB;
constexpr const char* kBadLzf = "a compressed string is damaged";

bool is_plain(std::uint8_t first) { return first < kInt8; }

}  // namespace

Input::Input(File& file, std::string source, std::uint64_t offset)
    : file_(&file),
      source_(std::move(source)),
      size_(file.size()),
      end_offset_(std::min(offset, size_)) {}

Input::Input(std::string_view bytes, std::string source)
    : source_(std::move(source)),
      size_(bytes.size()),
      next_(bytes.data()),
      end_(next_ + bytes.size()),
      end_offset_(size_),
      unsummed_(next_) {}

std::uint64_t Input::checksum() {
  if (unsummed_ != next_) checksum_ = extend_checksum(checksum_, {unsummed_, next_});
  unsummed_ = next_;
  return checksum_;
}

void Input::fail_at(std::uint64_t place, std::string_view reason) const {
  throw RdbError(source_, place, reason);
}

void Input::require(std::uint64_t count) const {
  const std::uint64_t left = size_ - offset();
  if (count <= left) return;
  fail(fmt::format("it is cut short or damaged: {} more {} needed, and {} left", count,
                   count == 1 ? "byte is" : "bytes are", left));
}

void Input::refill(std::size_t count) {
  require(count);
  if (count > kWholeStringBytesMax) fail("an element is longer than 2 GiB");
  checksum();
  window_.consume(window_.size() - buffered());
  const std::size_t wanted =
      std::min<std::uint64_t>(std::max(count - window_.size(), kPieceBytes), size_ - end_offset_);
  if (file_->read(end_offset_, window_.room(wanted).first(wanted)) < wanted) {
    fail("it was cut short while it was being read");
  }
  window_.extend(wanted);
  end_offset_ += wanted;
  unsummed_ = next_ = window_.data();
  end_ = next_ + window_.size();
}

void Input::pass(std::uint64_t count, TakePiece take) {
  while (count > 0) {
    const std::string_view piece = bytes(std::min<std::uint64_t>(count, kPieceBytes));
    count -= piece.size();
    take(piece);
  }
}

std::uint64_t Input::long_length_from(std::uint8_t first) {
  if (first < kLength32) return (first & 0x3fU) << 8 | byte();
  if (first > kLength64) fail_at(offset() - 1, fmt::format("no length starts with {:#x}", first));
  const std::size_t width = first == kLength32 ? 4 : 8;
  return load_big_endian(bytes(width).data(), width);
}

std::string_view Input::string_from(std::uint8_t first) {
  switch (first) {
    case kInt8:
      return integer_text(little_endian<std::int8_t>());
    case kInt16:
      return integer_text(little_endian<std::int16_t>());
    case kInt32:
      return integer_text(little_endian<std::int32_t>());
    case kLzf:
      return expand(lzf_sizes());
    default:
      return bytes(length_from(first));
  }
}

void Input::string_in_pieces(absl::FunctionRef<void(std::uint64_t)> begin, TakePiece take) {
  const std::uint8_t first = byte();
  if (is_plain(first)) {
    const std::uint64_t count = length_from(first);
    require(count);
    begin(count);
    return pass(count, take);
  }
  const LzfSizes sizes = first == kLzf ? lzf_sizes() : LzfSizes{};
  if (sizes.plain > kPieceBytes) {
    begin(sizes.plain);
    return expand_in_pieces(sizes, take);
  }
  const std::string_view whole = first == kLzf ? expand(sizes) : string_from(first);
  begin(whole.size());
  take(whole);
}

void Input::skip_string_from(std::uint8_t first) {
  if (first == kLzf) {
    walk_lzf(
        lzf_sizes(), [](std::string_view) {}, [](std::size_t, std::size_t) {});
  } else if (first >= kInt8 && first <= kInt32) {
    bytes(std::size_t{1} << (first - kInt8));
  } else {
    const std::uint64_t count = length_from(first);
    require(count);
    pass(count, [](std::string_view) {});
  }
}

std::string_view Input::integer_text(std::int32_t number) {
  constexpr std::size_t kDigitsMax = 11;
  decoded_.clear();
  char* const digits = decoded_.room(kDigitsMax).data();
  return {digits, std::to_chars(digits, digits + kDigitsMax, number).ptr};
}

Input::LzfSizes Input::lzf_sizes() {
  const LzfSizes sizes = {length(), length()};
  require(sizes.packed);
  // At worst, each byte is a run of its own, with a byte before it.
  if (sizes.plain == 0 || sizes.plain > sizes.packed * kLzfRatioMax ||
      sizes.packed > 2 * sizes.plain) {
    fail(kBadLzf);
  }
  return sizes;
}

std::string_view Input::expand(LzfSizes sizes) {
  if (sizes.plain > kWholeStringBytesMax) fail("an element is longer than 2 GiB");
  const std::uint64_t start = offset();
  const std::string_view packed = bytes(sizes.packed);
  decoded_.clear();
  char* const plain = decoded_.room(sizes.plain).data();
  if (lzf_decompress(packed.data(), static_cast<unsigned>(packed.size()), plain,
                     static_cast<unsigned>(sizes.plain)) != sizes.plain) {
    fail_at(start, kBadLzf);
  }
  return {plain, sizes.plain};
}

// The library can only expand a whole string at once.
template <typename Literal, typename Repeat>
void Input::walk_lzf(LzfSizes sizes, Literal literal, Repeat repeat) {
  constexpr std::size_t kLiteralsEnd = 32;
  constexpr std::size_t kLongRepeat = 7;
  const std::uint64_t end = offset() + sizes.packed;
  std::uint64_t made = 0;
  while (offset() < end) {
    const std::size_t control = byte();
    const bool repeats = control >= kLiteralsEnd;
    std::size_t count = repeats ? (control >> 5) + 2 : control + 1;
    if (control >> 5 == kLongRepeat) count += byte();
    const std::size_t distance = repeats ? ((control & 0x1fU) << 8 | byte()) + 1 : 0;
    if (distance > made || count > sizes.plain - made) fail(kBadLzf);
    repeats ? repeat(distance, count) : literal(bytes(count));
    made += count;
  }
  if (offset() != end || made != sizes.plain) fail(kBadLzf);
}

void Input::expand_in_pieces(LzfSizes sizes, TakePiece take) {
  decoded_.clear();
  const auto pass_if_full = [&] {
    if (decoded_.size() < kPieceBytes + kLzfWindowBytes) return;
    take(decoded_.view().substr(0, kPieceBytes));
    decoded_.consume(kPieceBytes);
  };
  const auto literal = [&](std::string_view run) {
    decoded_.append(run);
    pass_if_full();
  };
  const auto repeat = [&](std::size_t distance, std::size_t count) {
    char* const out = decoded_.room(count).data();
    const char* const earlier = out - distance;
    // Byte by byte, since it may repeat what it is writing.
    for (std::size_t index = 0; index < count; ++index) out[index] = earlier[index];
    decoded_.extend(count);
    pass_if_full();
  };
  walk_lzf(sizes, literal, repeat);
  take(decoded_.view());
}

}  // namespace spillway::rdb
