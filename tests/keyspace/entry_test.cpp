#include "keyspace/entry.h"

#include <gtest/gtest.h>
#include <jemalloc/jemalloc.h>

#include <memory>
#include <string>

namespace spillway {
namespace {

using OwnedEntry = std::unique_ptr<Entry, decltype(&Entry::destroy)>;

constexpr UnixMillis kDue = from_unix_ms(1'800'000'000'123);

OwnedEntry create(std::string_view name, const Head* head, std::size_t value_size) {
  return {Entry::create(name, head, value_size), &Entry::destroy};
}

std::string pattern(std::size_t size, char first) {
  std::string bytes(size, first);
  for (std::size_t i = 0; i < size; ++i)
    bytes[i] = static_cast<char>(first + static_cast<int>(i % 23));
  return bytes;
}

void expect_holds(const Entry& entry, std::string_view name, const Head& head) {
  EXPECT_TRUE(entry.live());
  EXPECT_EQ(entry.name(), name);
  EXPECT_EQ(entry.type(), head.type);
  EXPECT_EQ(entry.expiry(), head.expiry);
  EXPECT_EQ(entry.head().spliced, head.spliced);
  EXPECT_EQ(entry.head().chunked, head.chunked);
  EXPECT_EQ(entry.head().part_expiry, head.part_expiry);
  EXPECT_EQ(entry.head().pages.object, head.pages.object);
  EXPECT_EQ(entry.head().pages.last, head.pages.last);
  EXPECT_EQ(entry.bytes(), head.bytes);
  EXPECT_EQ(entry.block_size(), malloc_usable_size(const_cast<Entry*>(&entry)));
}

TEST(AllocatorTest, BlockSizeIsJemallocsForEverySizeOfEntry) {
  for (std::size_t bytes = sizeof(Entry); bytes <= 70'000; ++bytes) {
    ASSERT_EQ(allocator::block_size(bytes), nallocx(bytes, 0)) << bytes;
  }
  for (std::size_t step = 1 << 14; step <= std::size_t{1} << 30; step *= 2) {
    for (std::size_t edge = 4 * step; edge < 8 * step; edge += step) {
      for (const std::size_t bytes : {edge - 1, edge, edge + 1}) {
        ASSERT_EQ(allocator::block_size(bytes), nallocx(bytes, 0)) << bytes;
      }
    }
  }
}

// The parameter is the size of the name.
class EntryTest : public testing::TestWithParam<std::size_t> {
 protected:
  const std::string name = pattern(GetParam(), 'A');
};
INSTANTIATE_TEST_SUITE_P(, EntryTest, testing::Values(0, 1, 254, 255, 256, 70'000));

TEST_P(EntryTest, HoldsWhatItWasGiven) {
  for (const std::size_t size : {0U, 1U, 100U, 70'000U}) {
    const std::string value = pattern(size, 'a');
    for (const Head& head : {Head{.bytes = value},
                             Head{.spliced = true, .chunked = true, .expiry = kDue, .bytes = value},
                             Head{.type = ValueType::kHash,
                             .expiry = kDue,
                             .part_expiry = kDue,
                             .pages = {7, 9},
                             .bytes = value}}) {
      expect_holds(*create(name, &head, size), name, head);
    }
  }
}

TEST_P(EntryTest, TombstoneHasOnlyAName) {
  const OwnedEntry entry = create(name, nullptr, 0);
  EXPECT_FALSE(entry->live());
  EXPECT_EQ(entry->name(), name);
  EXPECT_EQ(entry->expiry(), std::nullopt);
  EXPECT_EQ(entry->bytes(), "");
}

TEST_P(EntryTest, GainsAndLosesAnExpiryInPlaceWhereItsBlockHasRoom) {
  int rewritten = 0;
  for (std::size_t size = 0; size < 100; ++size) {
    const std::string value = pattern(size, 'a');
    const Head lasting = {.bytes = value};
    const Head expiring = {.expiry = kDue, .bytes = value};
    const OwnedEntry entry = create(name, &lasting, size);
    const bool same_block = create(name, &expiring, size)->block_size() == entry->block_size();
    ASSERT_EQ(entry->fits(&expiring, size), same_block);
    if (!same_block) continue;
    for (const Head& wanted : {expiring, lasting}) {
      const Head own = {.expiry = wanted.expiry, .bytes = entry->bytes()};
      entry->rewrite(&own, size);
      expect_holds(*entry, name, wanted);
    }
    ++rewritten;
  }
  EXPECT_GT(rewritten, 0);
}

TEST_P(EntryTest, SurvivesRelocation) {
  const Head head = {.expiry = kDue, .bytes = "value"};
  Entry* entry = Entry::create(name, &head, head.bytes.size());
  const OwnedEntry moved(static_cast<Entry*>(allocator::relocate(entry, entry->block_size())),
                         &Entry::destroy);
  expect_holds(*moved, name, head);
}

}  // namespace
}  // namespace spillway
