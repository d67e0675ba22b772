#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

// The longest subsequence common to two strings.
namespace spillway {

// Bytes of the subsequence that are adjacent in both strings.
struct CommonRun {
  std::size_t first_offset = 0;
  std::size_t second_offset = 0;
  std::size_t size = 0;
};

// Needs a byte of memory for each byte of the shorter string.
std::size_t common_subsequence_size(std::string_view first, std::string_view second);

// The last run comes first. Of several equally long subsequences, it picks the one that Redis does.
// Needs a bit of memory for each pair of bytes.
std::vector<CommonRun> common_subsequence(std::string_view first, std::string_view second);

}  // namespace spillway
