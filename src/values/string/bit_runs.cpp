#include "values/string/bit_runs.h"

#include <bit>
#include <cstring>

#include "spillway/endian.h"

// The loader picks a clone before ThreadSanitizer is ready for the code that picks.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define SPILLWAY_CLONED __attribute__((target_clones("avx2", "popcnt", "default")))
#else
#define SPILLWAY_CLONED
#endif

namespace spillway {
namespace {

constexpr std::size_t kStrideBytes = 32;

SPILLWAY_CLONED std::uint64_t count_ones_in(const char* next, const char* end) {
  std::uint64_t ones = 0;
#pragma GCC unroll 4
  for (; end - next >= 8; next += 8) {
    ones += static_cast<unsigned>(std::popcount(load<std::uint64_t>(next)));
  }
  for (; next < end; ++next) ones += static_cast<unsigned>(std::popcount(load<std::uint8_t>(next)));
  return ones;
}

// Combines whole `Word`s from `offset` on, and returns where they end.
template <typename Word>
[[gnu::always_inline]] inline std::size_t combine_words(BitOperator how, char* result,
                                                        const char* operand, std::size_t offset,
                                                        std::size_t size) {
  for (; offset + sizeof(Word) <= size; offset += sizeof(Word)) {
    Word left;
    Word right;
    std::memcpy(&left, result + offset, sizeof(Word));
    std::memcpy(&right, operand + offset, sizeof(Word));
    switch (how) {
      case BitOperator::kAnd:
        left &= right;
        break;
      case BitOperator::kOr:
        left |= right;
        break;
      case BitOperator::kXor:
        left ^= right;
        break;
      case BitOperator::kAndNot:
        left &= ~right;
        break;
    }
    std::memcpy(result + offset, &left, sizeof(Word));
  }
  return offset;
}

using Wide = std::uint64_t __attribute__((vector_size(kStrideBytes)));

SPILLWAY_CLONED void combine(BitOperator how, char* result, const char* operand, std::size_t size) {
  const std::size_t done = combine_words<Wide>(how, result, operand, 0, size);
  combine_words<std::byte>(how, result, operand, done, size);
}

}  // namespace

std::uint64_t count_ones(std::string_view bytes) {
  return count_ones_in(bytes.data(), bytes.data() + bytes.size());
}

std::size_t uniform_prefix_size(std::string_view bytes, bool bit) {
  const std::uint64_t uniform = bit ? ~std::uint64_t{0} : 0;
  std::size_t size = 0;
  const auto odd_bits = [&](std::size_t word) {
    return load<std::uint64_t>(bytes.data() + size + 8 * word) ^ uniform;
  };
  while (size + kStrideBytes <= bytes.size() &&
         (odd_bits(0) | odd_bits(1) | odd_bits(2) | odd_bits(3)) == 0) {
    size += kStrideBytes;
  }
  while (size < bytes.size() && bytes[size] == static_cast<char>(uniform)) ++size;
  return size;
}

void combine_bits(BitOperator how, std::span<char> result, std::string_view operand) {
  combine(how, result.data(), operand.data(), result.size());
}

}  // namespace spillway
