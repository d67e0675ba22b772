#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "values/string/hll_registers.h"

// The sparse form: runs of equal registers. Each stores its length, and its value, less one.
//   00llllll            zeros
//   01llllll llllllll   zeros
//   1vvvvvll            a value up to 32
// Users can store any bytes. They are corrupt unless their runs add up to all the registers.
namespace spillway::hll::sparse {

constexpr std::string_view kAllZeros = "\x7f\xff";
// Any more must be corrupt.
constexpr std::size_t kBytesMax = 2 * kRegisterCount;

struct Run {
  std::uint8_t value = 0;
  std::size_t length = 0;
  // Of its code.
  std::size_t bytes = 1;
};

// A second byte that is missing reads as zero.
Run run_at(std::string_view runs, std::size_t offset);

// Absent if the runs are corrupt.
std::optional<Histogram> histogram_of(std::string_view runs);
// Raises each of `registers` to its counterpart. False if the runs are corrupt.
[[nodiscard]] bool merge(std::string_view runs, Registers& registers);

// A copy of some runs. It splits and joins them just where Redis does, so that the bytes agree.
class Editor {
 public:
  enum class Raised : std::uint8_t { kNo, kYes, kNeedsDense, kCorrupt };

  // They may not grow past `bytes_max`.
  Editor(std::string_view runs, std::size_t bytes_max)
      : bytes_(runs.begin(), runs.end()), bytes_max_(bytes_max) {}

  std::string_view runs() const { return {bytes_.data(), bytes_.size()}; }
  Raised raise(Observation observation);

 private:
  void join_from(std::size_t offset);

  absl::InlinedVector<char, 4096> bytes_;
  std::size_t bytes_max_;
};

}  // namespace spillway::hll::sparse
