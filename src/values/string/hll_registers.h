#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// The arithmetic of a HyperLogLog, which gives the same registers and counts as Redis's.
namespace spillway::hll {

constexpr unsigned kIndexBits = 14;
constexpr std::size_t kRegisterCount = std::size_t{1} << kIndexBits;
constexpr unsigned kRegisterBits = 6;

using Registers = std::array<std::uint8_t, kRegisterCount>;
// How many registers have each value.
using Histogram = std::array<std::uint32_t, std::size_t{1} << kRegisterBits>;

// What an element shows: that one register is at least `value`.
struct Observation {
  std::size_t index = 0;
  std::uint8_t value = 0;
};

Observation observe(std::string_view element);

Histogram histogram_of(const Registers& registers);
// The improved estimator of Otmar Ertl, "New cardinality estimation algorithms for HyperLogLog
// sketches" (2017).
std::int64_t estimate(const Histogram& histogram);

}  // namespace spillway::hll
