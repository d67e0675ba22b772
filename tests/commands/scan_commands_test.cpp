#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "conversation.h"

namespace spillway {
namespace {

class ScanTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(ScanTest);

std::vector<std::string> sorted(std::vector<std::string> names) {
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> numbered_names(int count, std::size_t padding = 0) {
  std::vector<std::string> names(static_cast<std::size_t>(count));
  for (std::string& name : names) name = std::to_string(--count) + std::string(padding, '.');
  return sorted(names);
}

std::vector<std::string> mset_of(const std::vector<std::string>& names) {
  std::vector<std::string> words = {"MSET"};
  for (const std::string& name : names) words.insert(words.end(), {name, "1"});
  return words;
}

TEST_P(ScanTest, EmptyDatabaseHasNothingToList) {
  EXPECT_EQ(run("KEYS *"), Reply::array({}));
  EXPECT_EQ(run("SCAN 0"), Reply::array({Reply::bulk("0"), Reply::array({})}));
  EXPECT_EQ(run("RANDOMKEY"), Reply::null());
}

TEST_P(ScanTest, CursorLeadsToEveryKeyOnce) {
  const std::vector<std::string> names = numbered_names(100);
  run_words(mset_of(names));
  std::vector<std::string> seen;
  std::string cursor = "0";
  do {
    const Reply step = run("SCAN " + cursor + " COUNT 7");
    cursor = step.elements.at(0).text;
    EXPECT_LE(step.elements.at(1).elements.size(), 7U);
    for (const Reply& name : step.elements.at(1).elements) seen.push_back(name.text);
  } while (cursor != "0");
  EXPECT_EQ(sorted(seen), names);
}

TEST_P(ScanTest, ManyKeysComeInOneReply) {
  const std::vector<std::string> names = numbered_names(10'000, 40);
  run_words(mset_of(names));
  EXPECT_EQ(sorted(run("KEYS *").texts()), names);
  EXPECT_EQ(sorted(run("SCAN 0 COUNT 9223372036854775807").elements.at(1).texts()), names);
}

TEST_P(ScanTest, PatternAndTypeFilter) {
  run("MSET user:1 a user:2 b order:1 c '' d");
  EXPECT_THAT(run("KEYS user:?").texts(), UnorderedElementsAre("user:1", "user:2"));
  EXPECT_THAT(run("KEYS *").texts(), testing::Contains(""));
  EXPECT_THAT(run("SCAN 0 MATCH *:1 TYPE STRING").elements.at(1).texts(),
              UnorderedElementsAre("user:1", "order:1"));
  EXPECT_THAT(run("SCAN 0 TYPE hash").elements.at(1).texts(), IsEmpty());
}

TEST_P(ScanTest, OverdueKeysAreNotListed) {
  run("SET stays 1");
  run("SET goes 1 PX 10");
  advance(11ms);
  EXPECT_EQ(run("KEYS *"), Reply::bulks({"stays"}));
  EXPECT_EQ(run("SCAN 0"), Reply::array({Reply::bulk("0"), Reply::bulks({"stays"})}));
  EXPECT_EQ(run("RANDOMKEY"), Reply::bulk("stays"));
}

TEST_P(ScanTest, RefusesBadOptions) {
  EXPECT_EQ(run("SCAN -1 NEVER"), Reply::error("ERR invalid cursor"));
  EXPECT_EQ(run("SCAN 0 COUNT 0"), kSyntaxError);
  EXPECT_EQ(run("SCAN 0 COUNT few"), kNotInteger);
  EXPECT_EQ(run("SCAN 0 MATCH"), kSyntaxError);
  EXPECT_EQ(run("SCAN 0 NOVALUES"), Reply::error("ERR NOVALUES option can only be used in HSCAN"));
}

}  // namespace
}  // namespace spillway
