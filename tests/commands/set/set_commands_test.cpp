#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "../conversation.h"

namespace spillway {
namespace {

using testing::AnyOf;
using testing::SizeIs;
using testing::StartsWith;
using testing::UnorderedElementsAreArray;
using Members = std::vector<std::string>;

Members numbered(int first, int stop, int step = 1) {
  Members members;
  for (int number = first; number < stop; number += step) {
    members.push_back("member:" + std::to_string(number));
  }
  return members;
}

Members sorted(Members members) {
  std::ranges::sort(members);
  return members;
}

class SetTest : public CommandTest {
 protected:
  void fill(const std::string& key, Members words) {
    words.insert(words.begin(), {"SADD", key});
    run_words(words);
  }
  std::string encoding(const std::string& key) { return run("OBJECT ENCODING " + key).text; }
};
SPILLWAY_TEST_IN_EVERY_MODE(SetTest);

TEST_P(SetTest, MembersComeOnceAndTheKeyGoesWithTheLast) {
  EXPECT_EQ(run("SADD tags red '' red 7"), Reply::integer(3));
  EXPECT_EQ(run("SMEMBERS tags"), Reply::bulks({"red", "", "7"}));
  EXPECT_EQ(run("SISMEMBER tags ''"), Reply::integer(1));
  EXPECT_EQ(run("SMISMEMBER tags 7 07 red"), integers({1, 0, 1}));
  EXPECT_EQ(run("SCARD tags"), Reply::integer(3));
  EXPECT_EQ(run("SREM tags red '' 7 7 blue"), Reply::integer(3));
  EXPECT_EQ(run("EXISTS tags"), Reply::integer(0));
}

TEST_P(SetTest, IntegersStaySortedAsTheyWiden) {
  run("SADD ids 5 -32768 32767");
  EXPECT_EQ(run("SMISMEMBER ids 65541 32768 -32768"), integers({0, 0, 1}));
  run("SADD ids 32768 -9223372036854775808 9223372036854775807");
  EXPECT_EQ(run("SMEMBERS ids"), Reply::bulks({"-9223372036854775808", "-32768", "5", "32767",
                                               "32768", "9223372036854775807"}));
  EXPECT_EQ(encoding("ids"), "intset");
}

TEST_P(SetTest, EncodingOnlyLoosens) {
  run("SADD ids 2 1 x 0");
  EXPECT_EQ(run("SMEMBERS ids"), Reply::bulks({"1", "2", "x", "0"}));
  EXPECT_EQ(encoding("ids"), "listpack");
  run("SADD ids " + std::string(65, 'y'));
  run("SREM ids x " + std::string(65, 'y'));
  EXPECT_EQ(encoding("ids"), "hashtable");
  EXPECT_THAT(run("SMEMBERS ids").texts(), UnorderedElementsAre("0", "1", "2"));
}

TEST_P(SetTest, WriteThatChangesNothingIsNotLogged) {
  run("SADD tags red");
  take_log();
  fill("tags", Members(200, "red"));
  run("SREM tags blue");
  EXPECT_EQ(run("SMOVE tags tags red"), Reply::integer(1));
  EXPECT_EQ(run("SPOP tags 0"), Reply::bulks({}));
  EXPECT_EQ(run("SINTERSTORE nothing tags missing"), Reply::integer(0));
  EXPECT_THAT(take_log(), IsEmpty());
}

TEST_P(SetTest, MoveToAnotherTypeLosesNothing) {
  run("SADD from a");
  run("SET text 1");
  EXPECT_EQ(run("SMOVE from text a"), Reply::error(errors::kWrongType));
  EXPECT_EQ(run("SMOVE from to a"), Reply::integer(1));
  EXPECT_EQ(run("EXISTS from"), Reply::integer(0));
  EXPECT_EQ(run("SMEMBERS to"), Reply::bulks({"a"}));
}

TEST_P(SetTest, PopLogsWhatItTook) {
  run("SADD deck a b c");
  take_log();
  const std::string card = run("SPOP deck").text;
  EXPECT_THAT(run("SPOP deck 5").texts(), SizeIs(2));
  EXPECT_THAT(take_log(), ElementsAre("SREM deck " + card, "DEL deck"));
  EXPECT_EQ(run("SPOP deck"), Reply::null());
}

TEST_P(SetTest, LargePopIsLoggedInBatches) {
  fill("deck", numbered(0, 3000));
  take_log();
  Members cards = run("SPOP deck 2000").texts();
  EXPECT_THAT(cards, SizeIs(2000));
  EXPECT_THAT(take_log(),
              ElementsAre("MULTI", StartsWith("SREM deck "), StartsWith("SREM deck "), "EXEC"));
  std::ranges::copy(run("SMEMBERS deck").texts(), std::back_inserter(cards));
  EXPECT_EQ(sorted(cards), sorted(numbered(0, 3000)));
}

TEST_P(SetTest, SampleRepeatsOnlyWithANegativeCount) {
  run("SADD coin heads tails");
  EXPECT_THAT(run("SRANDMEMBER coin").text, AnyOf("heads", "tails"));
  EXPECT_THAT(run("SRANDMEMBER coin 5").texts(), UnorderedElementsAre("heads", "tails"));
  const Members tosses = run("SRANDMEMBER coin -100").texts();
  EXPECT_THAT(tosses, SizeIs(100));
  EXPECT_THAT(std::set(tosses.begin(), tosses.end()), ElementsAre("heads", "tails"));
}

TEST_P(SetTest, ScanMeetsEveryMatchOnce) {
  fill("crowd", numbered(0, 1000));
  Members seen;
  std::string cursor = "0";
  do {
    const Reply reply = run("SSCAN crowd " + cursor + " COUNT 300 MATCH *0");
    cursor = reply.elements.at(0).text;
    std::ranges::copy(reply.elements.at(1).texts(), std::back_inserter(seen));
  } while (cursor != "0");
  EXPECT_THAT(seen, UnorderedElementsAreArray(numbered(0, 1000, 10)));
}

TEST_P(SetTest, SmallResultsKeepTheOrderThatRedisGivesThem) {
  run("SADD odd 9 1 5");
  run("SADD low 3 2 1");
  run("SADD mixed x 5 1");
  EXPECT_EQ(run("SUNION odd low"), Reply::bulks({"1", "2", "3", "5", "9"}));
  EXPECT_EQ(run("SINTER mixed odd"), Reply::bulks({"5", "1"}));
  EXPECT_EQ(run("SDIFF odd low missing"), Reply::bulks({"5", "9"}));
  EXPECT_EQ(run("SINTERSTORE result mixed odd"), Reply::integer(2));
  EXPECT_EQ(encoding("result"), "intset");
  EXPECT_EQ(run("SUNIONSTORE result low mixed"), Reply::integer(5));
  EXPECT_EQ(run("SMEMBERS result"), Reply::bulks({"1", "2", "3", "x", "5"}));
}

TEST_P(SetTest, LargeAndSmallSetsCombine) {
  fill("all", numbered(0, 3000));
  fill("even", numbered(0, 3000, 2));
  fill("few", {"member:1", "member:2", "stranger"});
  EXPECT_EQ(sorted(run("SINTER all even all").texts()), sorted(numbered(0, 3000, 2)));
  EXPECT_EQ(run("SINTER all few even"), Reply::bulks({"member:2"}));
  EXPECT_EQ(run("SINTERCARD 2 all even LIMIT 7"), Reply::integer(7));
  EXPECT_EQ(run("SINTERCARD 2 all even LIMIT 0"), Reply::integer(1500));
  EXPECT_EQ(sorted(run("SDIFF all few even").texts()), sorted(numbered(3, 3000, 2)));
  EXPECT_EQ(run("SDIFF few all"), Reply::bulks({"stranger"}));
  EXPECT_THAT(run("SUNION few even all few").texts(), SizeIs(3001));
}

TEST_P(SetTest, StoreMayReplaceItsOwnSource) {
  fill("all", numbered(0, 3000));
  fill("even", numbered(0, 3000, 2));
  run("EXPIRE all 100");
  EXPECT_EQ(run("SDIFFSTORE all all even"), Reply::integer(1500));
  EXPECT_EQ(run("TTL all"), Reply::integer(-1));
  EXPECT_EQ(run("SUNIONSTORE even all even"), Reply::integer(3000));
  EXPECT_EQ(run("SDIFFSTORE all all even"), Reply::integer(0));
  EXPECT_EQ(run("EXISTS all"), Reply::integer(0));
}

}  // namespace
}  // namespace spillway
