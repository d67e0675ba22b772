#include "commands/string/subsequence.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace spillway {
namespace {

// The offsets of each common byte in both strings, last first.
using Offsets = std::vector<std::pair<std::size_t, std::size_t>>;

Offsets by_full_table(const std::string& first, const std::string& second) {
  std::vector sizes(first.size() + 1, std::vector<int>(second.size() + 1));
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (std::size_t j = 0; j < second.size(); ++j) {
      sizes[i + 1][j + 1] =
          first[i] == second[j] ? sizes[i][j] + 1 : std::max(sizes[i][j + 1], sizes[i + 1][j]);
    }
  }
  Offsets offsets;
  for (std::size_t i = first.size(), j = second.size(); i > 0 && j > 0;) {
    if (first[i - 1] == second[j - 1]) {
      offsets.emplace_back(--i, --j);
    } else {
      --(sizes[i - 1][j] > sizes[i][j - 1] ? i : j);
    }
  }
  return offsets;
}

Offsets by_runs(const std::string& first, const std::string& second) {
  Offsets offsets;
  for (const CommonRun& run : common_subsequence(first, second)) {
    for (std::size_t step = run.size; step-- > 0;) {
      offsets.emplace_back(run.first_offset + step, run.second_offset + step);
    }
  }
  return offsets;
}

TEST(SubsequenceTest, AgreesWithTheFullTableAcrossWordBoundaries) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const unsigned alphabet = 1U << seed % 9;
    const auto text = [&] {
      std::string bytes(random() % 200, '\0');
      for (char& byte : bytes) byte = static_cast<char>(random() % alphabet);
      return bytes;
    };
    const std::string first = text();
    const std::string second = text();
    const Offsets expected = by_full_table(first, second);
    ASSERT_EQ(by_runs(first, second), expected);
    ASSERT_EQ(common_subsequence_size(first, second), expected.size());
  }
}

}  // namespace
}  // namespace spillway
