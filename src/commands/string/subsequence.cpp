#include "commands/string/subsequence.h"

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace spillway {
namespace {

constexpr std::size_t kWordBits = 64;

// In the textbook table of lengths, a cell is equal to its left neighbour or one more, so a bit
// describes it. One addition then yields 64 cells of a row from the row above (Hyyrö's bit-parallel
// method). This calls `visit(row, column, rises)` for the 64 cells from each 64th column on.
template <typename Visit>
void sweep_table(std::string_view rows, std::string_view columns, Visit visit) {
  std::vector<std::uint8_t> carries(rows.size());
  for (std::size_t column = 0; column < columns.size(); column += kWordBits) {
    std::array<std::uint64_t, 256> places_of_byte{};
    std::uint64_t place = 1;
    for (const char byte : columns.substr(column, kWordBits)) {
      places_of_byte[static_cast<unsigned char>(byte)] |= place;
      place <<= 1;
    }

    std::uint64_t level = ~std::uint64_t{0};
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::uint64_t matches = places_of_byte[static_cast<unsigned char>(rows[row])];
      const std::uint64_t partial = level + (level & matches);
      const std::uint64_t sum = partial + carries[row];
      carries[row] = partial < level || sum < partial ? 1 : 0;
      level = sum | (level & ~matches);
      visit(row, column, ~level);
    }
  }
}

class RiseTable {
 public:
  RiseTable(std::string_view rows, std::string_view columns)
      : width_(columns.size()), words_(rows.size() * width_ / kWordBits + 2) {
    sweep_table(rows, columns, [this](std::size_t row, std::size_t column, std::uint64_t rises) {
      const std::size_t cell = row * width_ + column;
      const std::size_t shift = cell % kWordBits;
      words_[cell / kWordBits] |= rises << shift;
      if (shift != 0) words_[cell / kWordBits + 1] |= rises >> (kWordBits - shift);
    });
  }

  bool rises_at(std::size_t row, std::size_t column) const {
    const std::size_t cell = row * width_ + column;
    return (words_[cell / kWordBits] >> cell % kWordBits & 1) != 0;
  }

 private:
  std::size_t width_;
  std::vector<std::uint64_t> words_;
};

}  // namespace

std::size_t common_subsequence_size(std::string_view first, std::string_view second) {
  if (first.size() > second.size()) std::swap(first, second);
  std::size_t size = 0;
  sweep_table(first, second, [&](std::size_t row, std::size_t /*column*/, std::uint64_t rises) {
    if (row + 1 == first.size()) size += static_cast<std::size_t>(std::popcount(rises));
  });
  return size;
}

std::vector<CommonRun> common_subsequence(std::string_view first, std::string_view second) {
  const RiseTable table(first, second);
  std::vector<CommonRun> runs;
  while (!first.empty() && !second.empty()) {
    std::size_t size = 0;
    for (; !first.empty() && !second.empty() && first.back() == second.back(); ++size) {
      first.remove_suffix(1);
      second.remove_suffix(1);
    }
    if (size > 0) {
      runs.push_back({first.size(), second.size(), size});
    } else {
      (table.rises_at(first.size() - 1, second.size() - 1) ? first : second).remove_suffix(1);
    }
  }
  return runs;
}

}  // namespace spillway
