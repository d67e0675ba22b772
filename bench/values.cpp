#include "bench/values.h"

#include <algorithm>
#include <cstring>

#include "bench/digits.h"
#include "bench/random.h"
#include "spillway/byte_buffer.h"

namespace spillway::bench {
namespace {

// Far more than a block that a server compresses, yet small enough to stay in the processor's
// cache.
constexpr std::size_t kPoolBytes = 128 * kKiB;
constexpr std::size_t kPieceBytesMax = 100;

std::size_t even_piece_bytes(std::size_t body_bytes) {
  const std::size_t pieces = body_bytes / kPieceBytesMax + 1;
  return std::max<std::size_t>(body_bytes / pieces / 2, 1) * 2;
}

}  // namespace

Values::Values(std::size_t value_bytes)
    : stamp_bytes_(std::min(value_bytes, kDigits)),
      body_bytes_(value_bytes - stamp_bytes_),
      piece_bytes_(even_piece_bytes(body_bytes_)),
      starts_(kPoolBytes / piece_bytes_) {
  Random random(0);
  std::string half(piece_bytes_ / 2, ' ');
  while (pool_.size() < kPoolBytes + body_bytes_) {
    for (char& letter : half) letter = static_cast<char>(' ' + random.below('~' - ' ' + 1));
    pool_.append(half).append(half);
  }
}

void Values::put(char* out, std::uint64_t key) const {
  if (stamp_bytes_ == kDigits) [[likely]] {
    put_digits(out, key);
    body(key).copy(out + kDigits, body_bytes_);
    return;
  }
  char digits[kDigits];
  put_digits(digits, key);
  std::memcpy(out, digits + kDigits - stamp_bytes_, stamp_bytes_);
}

bool Values::belongs_to(std::string_view value, std::uint64_t key) const {
  char digits[kDigits];
  put_digits(digits, key);
  if (stamp_bytes_ < kDigits) [[unlikely]] {
    return value == std::string_view(digits + kDigits - stamp_bytes_, stamp_bytes_);
  }
  return value.size() == value_bytes() && std::memcmp(value.data(), digits, kDigits) == 0 &&
         value.substr(kDigits) == body(key);
}

std::string_view Values::body(std::uint64_t key) const {
  return {pool_.data() + scale_below(scramble(key), starts_) * piece_bytes_, body_bytes_};
}

}  // namespace spillway::bench
