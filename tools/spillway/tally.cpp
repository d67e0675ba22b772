#include "tools/spillway/tally.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace spillway::tool {

void Tally::add(std::string_view name, std::uint64_t bytes) {
  constexpr std::size_t kNameBytesMax = 128;
  if (by_name_.size() == kNamesMax) drop_lighter_half();
  by_name_[absl::string_view(name.data(), std::min(name.size(), kNameBytesMax))].add({1, bytes});
}

void Tally::drop_lighter_half() {
  std::vector<std::uint64_t> weights;
  weights.reserve(by_name_.size());
  for (const auto& [name, sum] : by_name_) weights.push_back(sum.bytes);
  const auto median = weights.begin() + kNamesMax / 2;
  std::ranges::nth_element(weights, median);
  absl::erase_if(by_name_, [&](const auto& entry) {
    if (entry.second.bytes > *median) return false;
    rest_.add(entry.second);
    return true;
  });
}

Table Tally::table(std::string name_column, std::string count_column,
                   std::uint64_t rows_max) const {
  std::vector<std::pair<std::string, Sum>> sums(by_name_.begin(), by_name_.end());
  std::ranges::sort(sums, [](const auto& a, const auto& b) {
    return std::tie(b.second.bytes, a.first) < std::tie(a.second.bytes, b.first);
  });
  Sum rest = rest_;
  for (; sums.size() > rows_max; sums.pop_back()) rest.add(sums.back().second);
  if (rest.count > 0) sums.emplace_back("(other)", rest);

  Table table{.columns = {std::move(name_column), std::move(count_column), "bytes"},
              .bars = "bytes"};
  for (const auto& [name, sum] : sums)
    table.rows.push_back({name, sum.count, ByteCount{sum.bytes}});
  return table;
}

}  // namespace spillway::tool
