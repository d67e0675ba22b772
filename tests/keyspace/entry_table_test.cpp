#include "keyspace/entry_table.h"

#include <gtest/gtest.h>

#include <array>
#include <set>
#include <string>
#include <unordered_map>

namespace spillway {
namespace {

// Each change goes to the table and to a map.
class EntryTableTest : public testing::Test {
 protected:
  ~EntryTableTest() override {
    for (const auto& [name, entry] : model) Entry::destroy(entry);
  }

  void put(const std::string& name) {
    const HashedName hashed(name);
    EntryTable::Slot* slot = checked_find(hashed);
    Entry* entry = Entry::create(name, nullptr, 0);
    slot != nullptr ? slot->replace(entry) : table.insert(hashed.hash, entry);
    Entry::destroy(std::exchange(model[name], entry));
  }

  void erase(const std::string& name) {
    const HashedName hashed(name);
    EntryTable::Slot* slot = checked_find(hashed);
    if (slot == nullptr) return;
    table.erase(hashed.hash, slot);
    Entry::destroy(model.extract(name).mapped());
  }

  void expect_same_entries() {
    EXPECT_EQ(table.size(), model.size());
    std::multiset<Entry*> expected;
    for (const auto& [name, entry] : model) {
      checked_find(HashedName(name));
      expected.insert(entry);
    }
    std::multiset<Entry*> visited;
    std::size_t cursor = 0;
    do {
      cursor = table.visit_segment(cursor,
                                   [&](EntryTable::Slot& slot) { visited.insert(slot.entry()); });
    } while (cursor != 0);
    EXPECT_TRUE(visited == expected);
  }

  EntryTable table;
  std::unordered_map<std::string, Entry*> model;
  FastRandom random{1};

 private:
  EntryTable::Slot* checked_find(const HashedName& name) {
    EntryTable::Slot* slot = table.find(name);
    const auto known = model.find(std::string(name.bytes));
    EXPECT_EQ(slot != nullptr ? slot->entry() : nullptr,
              known != model.end() ? known->second : nullptr)
        << name.bytes;
    return slot;
  }
};

TEST_F(EntryTableTest, MatchesAMapThroughSplitsAndMerges) {
  const std::size_t empty_bytes = table.bytes();
  for (const std::uint64_t percent_put : {90U, 5U, 60U, 0U, 100U}) {
    for (int step = 0; step < 100'000 && !HasFailure(); ++step) {
      const std::string name = std::to_string(random.below(20'000));
      random.below(100) < percent_put ? put(name) : erase(name);
    }
    expect_same_entries();
    EXPECT_LE(table.bytes(), 4 * empty_bytes + 64 * table.size());
  }
  EXPECT_GT(table.bytes(), 16 * empty_bytes);
}

TEST_F(EntryTableTest, NamesThatShareTheLastHomeWrapAroundAndCloseUp) {
  std::vector<std::string> names;
  for (int number = 0; names.size() < 60; ++number) {
    std::string name = std::to_string(number);
    if ((HashedName(name).hash + 2) % 1024 < 4) names.push_back(std::move(name));
  }
  for (const std::string& name : names) put(name);
  for (const std::string& name : names) {
    erase(name);
    expect_same_entries();
  }
}

TEST_F(EntryTableTest, SamplesAreDistinctAndReachEveryEntry) {
  std::array<Entry*, 8> sample{};
  EXPECT_EQ(table.sample(random, sample), 0);
  put("");
  EXPECT_EQ(table.sample(random, sample), 1);

  for (int number = 0; number < 3000; ++number) put(std::to_string(number));
  std::set<Entry*> reached;
  for (int draw = 0; draw < 30'000; ++draw) {
    ASSERT_EQ(table.sample(random, sample), sample.size());
    ASSERT_EQ(std::set(sample.begin(), sample.end()).size(), sample.size());
    reached.insert(sample.begin(), sample.end());
  }
  EXPECT_EQ(reached.size(), model.size());
}

}  // namespace
}  // namespace spillway
