#include "values/tree.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "spillway/fast_random.h"
#include "values/member_index.h"
#include "values/memory_body.h"
#include "values/tree_appender.h"

namespace spillway {
namespace {

constexpr PageSizes kTinyPages = {.leaf_bytes = 48, .inner_bytes = 96, .packed_bytes = 100};

using Records = std::vector<std::pair<std::string, std::string>>;

Records contents(const Tree& tree) {
  Records records;
  for (Cursor cursor = tree.at(0); cursor.valid(); cursor.next()) {
    records.emplace_back(cursor.key(), cursor.value());
  }
  return records;
}

std::string numbered(std::uint64_t number) { return std::string(TreeKey().fixed(number, 4)); }

// The parameter is the seed, which also chooses how alike the records are.
class TreeModelTest : public testing::TestWithParam<std::uint64_t> {
 protected:
  std::string random_text(std::uint64_t style) {
    if (style == 0) return {};
    std::size_t size = style == 1 ? 5 : random_.below(12);
    std::string text;
    if (style == 3 && random_.below(40) == 0)
      text.assign(random_.below(8) == 0 ? 70'000 : 150, 'a');
    for (; size > 0; --size) text.push_back("\0ab\xff"[random_.below(4)]);
    return text;
  }

  // It grows and shrinks in turn, so that it passes from packed to paged and back.
  bool should_grow(int step) { return random_.below(10) < (step / 600 % 2 == 0 ? 9U : 2U); }

  void erase_a_range() {
    const std::uint64_t first = random_.below(model_.size() + 1);
    const std::uint64_t count = random_.below(model_.size() - first + 1);
    tree_.erase_range(first, count);
    const auto begin = model_.begin() + static_cast<std::ptrdiff_t>(first);
    model_.erase(begin, begin + static_cast<std::ptrdiff_t>(count));
  }

  void check(int step) {
    ASSERT_EQ(tree_.size(), model_.size());
    ASSERT_EQ(tree_.meta<std::uint32_t>(), meta_);
    if (step % 97 == 0) tree_.set_meta(meta_ = static_cast<std::uint32_t>(step));
    if (model_.size() <= 1) {
      ASSERT_EQ(body_.pages(), 0U);
    }
    if (step % 50 != 0) return;
    body_.pages_read.clear();
    ASSERT_EQ(contents(tree_), model_);
    ASSERT_EQ(body_.pages_read.size(), body_.pages()) << "a page has leaked";
    std::size_t rank = model_.size();
    for (Cursor cursor = tree_.at(rank - (rank > 0 ? 1 : 0)); cursor.valid(); cursor.previous()) {
      ASSERT_EQ(cursor.rank(), --rank);
      ASSERT_EQ(cursor.value(), model_[rank].second);
    }
    ASSERT_EQ(rank, 0U);
  }

  FastRandom random_{GetParam()};
  MemoryBody body_;
  Tree tree_{body_, kTinyPages};
  Records model_;
  std::uint32_t meta_ = 0;
};

INSTANTIATE_TEST_SUITE_P(, TreeModelTest, testing::Range<std::uint64_t>(0, 12));

TEST_P(TreeModelTest, ByKeyItIsAnOrderedMapWithRanks) {
  for (int step = 0; step < 2400; ++step) {
    std::string key = random_text(1 + GetParam() % 3);
    const bool grow = should_grow(step);
    if (!grow && !model_.empty()) key = model_[random_.below(model_.size())].first;
    const auto place = std::ranges::lower_bound(model_, key, {}, &Records::value_type::first);
    const bool present = place != model_.end() && place->first == key;
    const auto rank = static_cast<std::uint64_t>(place - model_.begin());
    ASSERT_EQ(tree_.rank_of(key), rank);
    const Cursor after = tree_.seek(key);
    const Cursor before = tree_.seek_before(key);
    ASSERT_EQ(after.valid(), place != model_.end());
    ASSERT_EQ(before.valid(), rank > 0);
    ASSERT_TRUE(!after.valid() || after.key() == place->first);
    ASSERT_TRUE(!before.valid() || before.key() == std::prev(place)->first);

    if (random_.below(150) == 0) {
      erase_a_range();
    } else if (grow) {
      const std::string value = random_text(GetParam() / 3);
      ASSERT_EQ(tree_.put({key, value}), !present);
      (present ? place : model_.emplace(place, key, ""))->second = value;
    } else {
      ASSERT_EQ(tree_.erase(key), present);
      if (present) model_.erase(place);
    }
    ASSERT_NO_FATAL_FAILURE(check(step));
  }
}

TEST_P(TreeModelTest, RecordsAppendedTogetherAreFoundAsAnyOthers) {
  std::map<std::string, std::string> sorted;
  while (sorted.size() < 700) {
    sorted.emplace(random_text(1 + GetParam() % 3), random_text(GetParam() / 3));
  }
  TreeAppender appender(body_, kTinyPages);
  for (const auto& [key, value] : sorted) appender.append({key, value});
  appender.finish();
  model_.assign(sorted.begin(), sorted.end());
  ASSERT_NO_FATAL_FAILURE(check(0));
  for (const auto& [key, value] : sorted) ASSERT_TRUE(tree_.erase(key));
  EXPECT_EQ(body_.pages(), 0U);
}

TEST(TreeSearchTest, KeysAreFoundHoweverUnevenlyTheyAreSpread) {
  FastRandom random(1);
  std::set<std::uint64_t> numbers;
  while (numbers.size() < 20'000) numbers.insert(random.below(1ULL << (1 + random.below(31))));
  MemoryBody body;
  Tree tree(body);
  for (const std::uint64_t number : numbers) tree.put({numbered(2 * number), {}});
  std::uint64_t rank = 0;
  for (const std::uint64_t number : numbers) {
    ASSERT_EQ(tree.rank_of(numbered(2 * number)), rank);
    ASSERT_EQ(tree.rank_of(numbered(2 * number + 1)), ++rank);
  }
}

TEST_P(TreeModelTest, ByRankItIsASequence) {
  for (int step = 0; step < 2400; ++step) {
    const bool grow = should_grow(step) || model_.empty();
    const std::uint64_t last = model_.size() - (grow ? 0 : 1);
    const std::uint64_t ranks[] = {0, last, random_.below(last + 1)};
    const std::uint64_t rank = ranks[random_.below(3)];
    const auto place = model_.begin() + static_cast<std::ptrdiff_t>(rank);
    const std::pair record(random_text(GetParam() % 3 == 0 ? 2 : 0), random_text(GetParam() % 4));
    if (random_.below(150) == 0) {
      erase_a_range();
    } else if (grow) {
      tree_.insert(tree_.at(rank), {record.first, record.second});
      model_.insert(place, record);
    } else if (random_.below(4) == 0) {
      tree_.replace(tree_.at(rank), {record.first, record.second});
      *place = record;
    } else {
      tree_.erase(tree_.at(rank));
      model_.erase(place);
    }
    ASSERT_NO_FATAL_FAILURE(check(step));
  }
}

class TreeTest : public testing::Test {
 protected:
  void fill(std::uint64_t records) {
    for (std::uint64_t number = 0; number < records; ++number)
      tree_.append({numbered(number), "v"});
    body_.pages_read.clear();
  }

  MemoryBody body_;
  Tree tree_{body_, {.leaf_bytes = 128, .inner_bytes = 512, .packed_bytes = 128}};
};

TEST_F(TreeTest, ARankReadsOnePagePerLevel) {
  fill(20'000);
  EXPECT_EQ(tree_.at(12'345).key(), numbered(12'345));
  EXPECT_EQ(tree_.rank_of(numbered(12'345)), 12'345U);
  EXPECT_EQ(body_.pages_read.size(), 3U);
}

TEST_F(TreeTest, TrimmingReadsNoLeafThatGoesWhole) {
  fill(20'000);
  const std::size_t pages = body_.pages();
  tree_.erase_range(5, 19'990);
  EXPECT_LT(body_.pages_read.size(), pages / 5);
  EXPECT_EQ(tree_.size(), 10U);
  EXPECT_LE(body_.pages(), 4U);
}

TEST_F(TreeTest, KeysThatCreepDownTowardsAFullLeafShareLeaves) {
  fill(2000);
  const std::size_t pages = body_.pages();
  for (std::uint64_t number = 1'000'000; number > 998'000; --number)
    tree_.put({numbered(number), "v"});
  EXPECT_LT(body_.pages(), 4 * pages);
}

TEST_F(TreeTest, PagesMergeAsRecordsGo) {
  fill(10'000);
  const std::size_t pages = body_.pages();
  for (std::uint64_t number = 0; number < 10'000; ++number) {
    if (number % 20 != 0) tree_.erase(numbered(number));
  }
  EXPECT_LT(body_.pages(), pages / 4);
}

TEST_F(TreeTest, ACopyHasTheSameRecordsAndMetadata) {
  fill(5000);
  tree_.set_meta(std::uint16_t{7});
  MemoryBody copy;
  tree_.copy_to(copy);
  EXPECT_EQ(contents(Tree(copy)), contents(tree_));
  EXPECT_EQ(Tree(copy).meta<std::uint16_t>(), 7);
}

TEST_F(TreeTest, AScanOfMembersGivesEachOnceAndStopsAtTheNextIndex) {
  std::vector<std::string> members;
  for (int number = 0; number < 500; ++number) {
    tree_.put({member_index::key_of(members.emplace_back(std::to_string(number))), ""});
  }
  tree_.put({TreeKey().byte(member_index::kOtherIndex), ""});
  std::vector<std::string> scanned;
  std::uint64_t cursor = 0;
  do {
    cursor = member_index::scan(tree_, cursor, 7, [&](std::string_view member, std::string_view) {
      scanned.emplace_back(member);
    });
  } while (cursor != 0);
  EXPECT_TRUE(std::ranges::is_permutation(scanned, members));
}

TEST(TreeKeyTest, NumbersSortAsTheirKeysDoAndReadBack) {
  std::string last;
  for (const std::uint64_t number : {0UL, 247UL, 248UL, 255UL, 256UL, 1UL << 40, ~0UL}) {
    const std::string key(TreeKey().number(number));
    EXPECT_LT(std::exchange(last, key), key);
    std::string_view rest = key;
    EXPECT_EQ(TreeKey::take_number(rest), number);
    EXPECT_EQ(rest, "");
  }
}

}  // namespace
}  // namespace spillway
