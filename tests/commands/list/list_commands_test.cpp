#include <algorithm>
#include <string>
#include <vector>

#include "../conversation.h"
#include "commands/errors.h"

namespace spillway {
namespace {

class ListTest : public CommandTest {
 protected:
  void push_all(const std::string& key, std::vector<std::string> elements) {
    elements.insert(elements.begin(), {"RPUSH", key});
    run_words(elements);
  }
  std::vector<std::string> contents(const std::string& key) {
    return run_words({"LRANGE", key, "0", "-1"}).texts();
  }
  std::string encoding() { return run("OBJECT ENCODING jobs").text; }
};
SPILLWAY_TEST_IN_EVERY_MODE(ListTest);

TEST_P(ListTest, BothEndsPushAndPopAndTheLastElementTakesTheKey) {
  EXPECT_EQ(run("LPUSHX jobs a"), Reply::integer(0));
  EXPECT_EQ(run("LPUSH jobs b a"), Reply::integer(2));
  EXPECT_EQ(run("RPUSHX jobs c '' e"), Reply::integer(5));
  EXPECT_EQ(run("LPOP jobs"), Reply::bulk("a"));
  EXPECT_EQ(run("RPOP jobs 2"), Reply::bulks({"e", ""}));
  EXPECT_EQ(run("LPOP jobs 9"), Reply::bulks({"b", "c"}));
  EXPECT_EQ(run("EXISTS jobs"), Reply::integer(0));
  EXPECT_EQ(run("LPOP jobs"), Reply::null());
  EXPECT_EQ(run("LPOP jobs 1"), Reply::null_array());
}

TEST_P(ListTest, IndexesCountFromEitherEnd) {
  run("RPUSH jobs a b c d");
  EXPECT_EQ(run("LSET jobs -1 z"), Reply::ok());
  EXPECT_EQ(run("LSET jobs 4 z"), Reply::error("ERR index out of range"));
  EXPECT_EQ(run("LINSERT jobs AFTER b x"), Reply::integer(5));
  EXPECT_EQ(run("LINDEX jobs -3"), Reply::bulk("x"));
  EXPECT_EQ(run("LINDEX jobs -6"), Reply::null());
  EXPECT_EQ(run("LTRIM jobs 1 -2"), Reply::ok());
  EXPECT_EQ(run("LRANGE jobs -9 9"), Reply::bulks({"b", "x", "c"}));
}

TEST_P(ListTest, SearchesStartAtTheEndThatTheSignNames) {
  run("RPUSH jobs a b a a c a");
  EXPECT_EQ(run("LPOS jobs a RANK 2"), Reply::integer(2));
  EXPECT_EQ(run("LPOS jobs a RANK -2 COUNT 0"), integers({3, 2, 0}));
  EXPECT_EQ(run("LPOS jobs c MAXLEN 4"), Reply::null());
  EXPECT_EQ(run("LREM jobs -2 a"), Reply::integer(2));
  EXPECT_THAT(contents("jobs"), ElementsAre("a", "b", "a", "c"));
}

TEST_P(ListTest, CommandThatChangesNothingIsNotLogged) {
  run("RPUSH jobs a b");
  run("SET text 1");
  take_log();
  EXPECT_EQ(run("LPOP jobs 0"), Reply::array({}));
  EXPECT_EQ(run("LREM jobs 0 z"), Reply::integer(0));
  EXPECT_EQ(run("LINSERT jobs BEFORE z y"), Reply::integer(-1));
  EXPECT_EQ(run("LMOVE jobs text LEFT LEFT"), Reply::error(errors::kWrongType));
  EXPECT_THAT(take_log(), IsEmpty());
}

TEST_P(ListTest, RotatingASingleElementKeepsTheExpiry) {
  run("RPUSH jobs a");
  run("EXPIRE jobs 100");
  EXPECT_EQ(run("RPOPLPUSH jobs jobs"), Reply::bulk("a"));
  EXPECT_EQ(run("TTL jobs"), Reply::integer(100));
  EXPECT_THAT(contents("jobs"), ElementsAre("a"));
}

TEST_P(ListTest, PopsAreLoggedInFormsThatNeverBlock) {
  run("RPUSH jobs a b c d e f");
  take_log();
  EXPECT_EQ(run("BRPOP none jobs 0"), Reply::bulks({"jobs", "f"}));
  EXPECT_EQ(run("BLMOVE jobs done LEFT RIGHT 0"), Reply::bulk("a"));
  EXPECT_EQ(run("BRPOPLPUSH jobs done 0"), Reply::bulk("e"));
  EXPECT_EQ(run("LMPOP 2 none jobs RIGHT"),
            Reply::array({Reply::bulk("jobs"), Reply::bulks({"d"})}));
  EXPECT_EQ(run("BLMPOP 0 1 jobs LEFT COUNT 9"),
            Reply::array({Reply::bulk("jobs"), Reply::bulks({"b", "c"})}));
  EXPECT_THAT(take_log(), ElementsAre("RPOP jobs", "LMOVE jobs done LEFT RIGHT",
                                      "RPOPLPUSH jobs done", "RPOP jobs 1", "LPOP jobs 2"));
  EXPECT_THAT(contents("done"), ElementsAre("e", "a"));
}

TEST_P(ListTest, RemovalAndTrimReachAcrossManyPages) {
  std::vector<std::string> model;
  model.reserve(9000);
  for (int index = 0; index < 9000; ++index) {
    model.push_back(index % 5 < 2 ? "done" : "job number " + std::to_string(index));
  }
  push_all("jobs", model);
  EXPECT_EQ(run("LREM jobs -3599 done"), Reply::integer(3599));
  model.erase(std::remove(model.begin() + 1, model.end(), "done"), model.end());
  EXPECT_EQ(contents("jobs"), model);
  run("LTRIM jobs 2000 2999");
  EXPECT_EQ(contents("jobs"), std::vector(model.begin() + 2000, model.begin() + 3000));
}

TEST_P(ListTest, EncodingChangesAtTheByteLimitAndBackAtHalfOfIt) {
  // A listpack takes 7 bytes, and 103 for each of these.
  push_all("jobs", std::vector(79, std::string(100, 'x')));
  push_all("jobs", {std::string(48, 'y')});
  EXPECT_EQ(encoding(), "listpack");
  push_all("jobs", {""});
  EXPECT_EQ(encoding(), "quicklist");
  run("RPOP jobs 41");
  EXPECT_EQ(encoding(), "quicklist");
  run("RPOP jobs");
  EXPECT_EQ(encoding(), "listpack");
}

TEST_P(ListTest, EncodingFollowsALimitOnElements) {
  run("CONFIG SET list-max-listpack-size 4");
  run("RPUSH jobs a b c d");
  EXPECT_EQ(encoding(), "listpack");
  run("RPUSH jobs e");
  run("LTRIM jobs 0 2");
  EXPECT_EQ(encoding(), "quicklist");
  run("LREM jobs 1 b");
  EXPECT_EQ(encoding(), "listpack");
}

}  // namespace
}  // namespace spillway
