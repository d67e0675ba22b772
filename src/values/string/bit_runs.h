#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// Loops over the bits of adjacent bytes, with the widest instructions that the processor has.
namespace spillway {

std::uint64_t count_ones(std::string_view bytes);

// How many bytes at the start have all their bits equal to `bit`.
std::size_t uniform_prefix_size(std::string_view bytes, bool bit);

enum class BitOperator : std::uint8_t { kAnd, kOr, kXor, kAndNot };

// Both are of one size.
void combine_bits(BitOperator how, std::span<char> result, std::string_view operand);

}  // namespace spillway
