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

TEST(SorterTest, RangesHoldEachRecordOnceAndInOrder) {
  const TempDirectory directory;
  ExternalSorter sorter(posix_file_system(), directory.path());
  FastRandom random(2);
  std::vector<std::string> keys(30'000);
  for (std::string& key : keys) {
    // Many share a prefix, and so straddle the places where reading can start.
    key = std::to_string(random.below(40)) + "........" + std::to_string(random.below(1000));
    if (sorter.batch_bytes() > 100 * kKiB) sorter.write_batch();
    sorter.add(key, "value");
  }
  const std::vector<ExternalSorter::Range> ranges = sorter.split(4);
  EXPECT_EQ(ranges.size(), 4U);
  std::vector<std::string> sorted;
  for (const ExternalSorter::Range& range : ranges) {
    sorter.visit_sorted(range, [&](const FramedRecord& record) {
      sorted.emplace_back(record.key());
      return true;
    });
  }
  std::ranges::sort(keys);
  EXPECT_TRUE(sorted == keys);
}

TEST(SorterTest, MoreRunsThanOneMergeTakesKeepTheirOrder) {
  const TempDirectory directory;
  ExternalSorter sorter(posix_file_system(), directory.path());
  std::vector<std::pair<std::string, std::string>> records;
  for (int number = 0; number < 3600; ++number) {
    if (number % 3 == 2) sorter.write_batch();
    records.emplace_back(std::to_string(number % 7), std::to_string(number));
    sorter.add(records.back().first, records.back().second);
  }
  decltype(records) sorted;
  sorter.visit_sorted([&](const FramedRecord& record) {
    sorted.emplace_back(record.key(), record.value());
    return true;
  });
  std::ranges::stable_sort(records, {}, &decltype(records)::value_type::first);
  EXPECT_TRUE(sorted == records);
}

TEST(SorterTest, BatchThatCannotBeWrittenIsNotLost) {
  const TempDirectory directory;
  const std::string missing = directory / "missing";
  ExternalSorter sorter(posix_file_system(), missing);
  sorter.add("b", "1");
  sorter.write_batch();
  sorter.add("a", "2");
  EXPECT_THROW(sorter.write_batch(), StorageError);
  sorter.add("b", "3");
  std::string values;
  sorter.visit_sorted([&](const FramedRecord& record) {
    values += record.value();
    return true;
  });
  EXPECT_EQ(values, "213");
}

}  // namespace
}  // namespace spillway
