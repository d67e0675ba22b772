#include "conversation.h"

namespace spillway {
namespace {

class KeyTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(KeyTest);

TEST_P(KeyTest, RepeatedKeyIsCountedTwiceButDeletedOnce) {
  run("MSET a 1 b 2");
  EXPECT_EQ(run("EXISTS a a none"), Reply::integer(2));
  EXPECT_EQ(run("TOUCH a a b none"), Reply::integer(3));
  EXPECT_EQ(run("DEL a a none"), Reply::integer(1));
  EXPECT_EQ(run("UNLINK a b"), Reply::integer(1));
  EXPECT_EQ(run("DEL a b"), Reply::integer(0));
  EXPECT_THAT(take_log(), ElementsAre("MSET a 1 b 2", "DEL a a none", "UNLINK a b"));
}

TEST_P(KeyTest, TypeOfAMissingKeyIsNone) {
  EXPECT_EQ(run("TYPE a"), Reply::status("none"));
  run("SET a 1");
  EXPECT_EQ(run("TYPE a"), Reply::status("string"));
}

TEST_P(KeyTest, RenameCarriesTheExpiryAndReplacesTheTarget) {
  run("SET draft new EX 100");
  run("SET final old EX 5");
  EXPECT_EQ(run("RENAME draft final"), Reply::ok());
  EXPECT_EQ(run("GET final"), Reply::bulk("new"));
  EXPECT_EQ(run("TTL final"), Reply::integer(100));
  EXPECT_EQ(run("DBSIZE"), Reply::integer(1));
  EXPECT_EQ(run("RENAME draft final"), Reply::error("ERR no such key"));
}

TEST_P(KeyTest, RenameToItselfChangesNothing) {
  run("SET a 1");
  EXPECT_EQ(run("RENAME a a"), Reply::ok());
  EXPECT_EQ(run("RENAMENX a a"), Reply::integer(0));
  EXPECT_EQ(run("GET a"), Reply::bulk("1"));
  EXPECT_THAT(take_log(), ElementsAre("SET a 1"));
}

TEST_P(KeyTest, RenamenxSparesOnlyALiveTarget) {
  run("SET a 1");
  run("SET b 2 PX 10");
  EXPECT_EQ(run("RENAMENX a b"), Reply::integer(0));
  advance(11ms);
  EXPECT_EQ(run("RENAMENX a b"), Reply::integer(1));
  EXPECT_EQ(run("GET b"), Reply::bulk("1"));
  EXPECT_EQ(run("TTL b"), Reply::integer(-1));
}

TEST_P(KeyTest, MoveCarriesTheExpiryToAFreeName) {
  EXPECT_EQ(run("MOVE a 1"), Reply::integer(0));
  run("SET a first EX 100");
  EXPECT_EQ(run("MOVE a 1"), Reply::integer(1));
  EXPECT_EQ(run("SET a second NX"), Reply::ok());
  EXPECT_EQ(run("MOVE a 1"), Reply::integer(0));
  run("SELECT 1");
  EXPECT_EQ(run("GET a"), Reply::bulk("first"));
  EXPECT_EQ(run("TTL a"), Reply::integer(100));
}

TEST_P(KeyTest, CopyIsIndependentOfItsSource) {
  run("SET a 1 EX 100");
  EXPECT_EQ(run("COPY a b"), Reply::integer(1));
  run("APPEND a 2");
  EXPECT_EQ(run("COPY a b"), Reply::integer(0));
  EXPECT_EQ(run("GET b"), Reply::bulk("1"));
  EXPECT_EQ(run("COPY a b REPLACE"), Reply::integer(1));
  EXPECT_EQ(run("COPY a a DB 2"), Reply::integer(1));
  run("SELECT 2");
  EXPECT_EQ(run("GET a"), Reply::bulk("12"));
  EXPECT_EQ(run("TTL a"), Reply::integer(100));
}

TEST_P(KeyTest, TargetMustBeAnotherPlaceThatExists) {
  const Reply same = Reply::error("ERR source and destination objects are the same");
  EXPECT_EQ(run("MOVE a 0"), same);
  EXPECT_EQ(run("COPY a a DB 0"), same);
  EXPECT_EQ(run("MOVE a 16"), Reply::error("ERR DB index is out of range"));
  EXPECT_EQ(run("COPY a b DB -1 NEVER"), Reply::error("ERR DB index is out of range"));
  EXPECT_EQ(run("COPY a b DB"), kSyntaxError);
}

}  // namespace
}  // namespace spillway
