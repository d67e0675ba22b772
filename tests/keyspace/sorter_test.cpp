#include "keyspace/sorter.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "config/load_settings.h"
#include "support/temp_directory.h"

namespace spillway {
namespace {

TEST(SorterTest, RecordsComeInOrderAndEqualKeysAsTheyCame) {
  const TempDirectory directory;
  Store store(posix_file_system(), directory.path(), kMiB);
  Databases databases(store, {}, default_settings());
  databases.set_resident_limit(8 * kMiB);
  FastRandom random(1);
  using Records = std::vector<std::pair<std::string, std::string>>;
  for (const std::size_t count : {0U, 100U, 40'000U}) {
    Unit unit(databases, nullptr, {});
    Sorter sorter(unit);
    Records records(count);
    for (auto& [key, value] : records) {
      for (std::uint64_t size = random.below(12); size > 0; --size)
        key += "\0a\xff"[random.below(3)];
      value = std::to_string(sorter.size());
      sorter.add({key, value});
    }
    Records sorted;
    sorter.visit_sorted([&](const Record& record) {
      sorted.emplace_back(record.key, record.value);
      return true;
    });
    std::ranges::stable_sort(records, {}, &Records::value_type::first);
    EXPECT_TRUE(sorted == records) << count;
  }
}

}  // namespace
}  // namespace spillway
