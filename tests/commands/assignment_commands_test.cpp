#include "conversation.h"

namespace spillway {
namespace {

class AssignmentTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(AssignmentTest);

TEST_P(AssignmentTest, SetClearsTheExpiryUnlessToldToKeepIt) {
  EXPECT_EQ(run("SET lease a EX 100"), Reply::ok());
  EXPECT_EQ(run("SET lease b KEEPTTL"), Reply::ok());
  EXPECT_EQ(run("TTL lease"), Reply::integer(100));
  EXPECT_EQ(run("SET lease c"), Reply::ok());
  EXPECT_EQ(run("TTL lease"), Reply::integer(-1));
}

TEST_P(AssignmentTest, EveryFormOfExpiryIsLoggedAsAnAbsoluteTime) {
  run("SET a 1 EX 1");
  run("SET b 1 PX 2");
  run("SET c 1 EXAT 1800000003");
  run("SETEX d 4 1");
  run("PSETEX e 5 1");
  EXPECT_THAT(take_log(), ElementsAre("SET a 1 PXAT 1800000001000", "SET b 1 PXAT 1800000000002",
                                      "SET c 1 PXAT 1800000003000", "SET d 1 PXAT 1800000004000",
                                      "SET e 1 PXAT 1800000000005"));
}

TEST_P(AssignmentTest, TimeThatHasPassedDeletes) {
  EXPECT_EQ(run("SET lease a PXAT 1"), Reply::ok());
  run("SET lease b");
  EXPECT_EQ(run("SET lease c GET PXAT 1"), Reply::bulk("b"));
  EXPECT_EQ(run("DBSIZE"), Reply::integer(0));
  EXPECT_THAT(take_log(), ElementsAre("SET lease b", "DEL lease"));
}

TEST_P(AssignmentTest, NxAndXxDependOnExistence) {
  EXPECT_EQ(run("SET lock a XX"), Reply::null());
  EXPECT_EQ(run("SET lock a NX PX 10"), Reply::ok());
  EXPECT_EQ(run("SET lock b NX GET"), Reply::bulk("a"));
  EXPECT_EQ(run("SETNX lock b"), Reply::integer(0));
  advance(11ms);
  EXPECT_EQ(run("SETNX lock c"), Reply::integer(1));
  EXPECT_EQ(run("SET lock d XX GET"), Reply::bulk("c"));
  EXPECT_EQ(run("GETSET lock e"), Reply::bulk("d"));
}

TEST_P(AssignmentTest, ComparisonsAreLoggedAsPlainWrites) {
  EXPECT_EQ(run("SET version 1 IFEQ 0"), Reply::null());
  EXPECT_EQ(run("SET version 123 IFNE 0"), Reply::ok());
  EXPECT_EQ(run("SET version 2 IFNE 123 GET"), Reply::bulk("123"));
  EXPECT_EQ(run("SET version 2 IFDNE 404a763b3f4c8c9a"), Reply::null());
  EXPECT_EQ(run("SET version 3 IFDEQ 404a763b3f4c8c9a"), Reply::ok());
  EXPECT_EQ(run("SET version 4 IFEQ 3 KEEPTTL GET"), Reply::bulk("3"));
  EXPECT_THAT(take_log(), ElementsAre("SET version 123", "SET version 3", "SET version 4 KEEPTTL"));
}

TEST_P(AssignmentTest, RefusalTakesBackTheOldValueInTheReply) {
  run("SET a 1");
  EXPECT_EQ(run("SET a 2 GET IFDEQ short"),
            Reply::error("ERR must be exactly 16 hexadecimal characters"));
  EXPECT_EQ(run("GET a"), Reply::bulk("1"));
}

TEST_P(AssignmentTest, ConflictingOptionsAreRefused) {
  for (const std::string options : {"NX XX", "EX 1 PX 1", "EX 1 KEEPTTL", "NX IFEQ 1",
                                    "IFEQ 1 IFNE 1", "PERSIST", "EX", "EX soon NEVER"}) {
    EXPECT_EQ(run("SET a 1 " + options), kSyntaxError) << options;
  }
  EXPECT_THAT(take_log(), IsEmpty());
}

TEST_P(AssignmentTest, ExpiryMustBePositiveAndFit) {
  EXPECT_EQ(run("SET a 1 EX soon"), kNotInteger);
  EXPECT_EQ(run("SET a 1 EX 0"), Reply::error("ERR invalid expire time in 'set' command"));
  EXPECT_EQ(run("SETEX a 9223372036854776 1"),
            Reply::error("ERR invalid expire time in 'setex' command"));
  EXPECT_EQ(run("PSETEX a 9223372036854775807 1"),
            Reply::error("ERR invalid expire time in 'psetex' command"));
  EXPECT_EQ(run("SET a 1 PXAT 9223372036854775807"), Reply::ok());
  EXPECT_EQ(run("PEXPIRETIME a"), Reply::integer(9223372036854775807));
}

TEST_P(AssignmentTest, MsetKeepsTheLastValueOfARepeatedKey) {
  EXPECT_EQ(run("MSET a 1 b 2 a 3"), Reply::ok());
  EXPECT_EQ(run("MGET a b"), Reply::bulks({"3", "2"}));
  EXPECT_EQ(run("DBSIZE"), Reply::integer(2));
  EXPECT_EQ(run("MSET a 1 b"), Reply::error("ERR wrong number of arguments for 'mset' command"));
}

TEST_P(AssignmentTest, ConditionalMsetIsAllOrNothing) {
  EXPECT_EQ(run("MSETNX a 1 b 1"), Reply::integer(1));
  EXPECT_EQ(run("MSETNX c 2 b 2"), Reply::integer(0));
  EXPECT_EQ(run("MSETEX 2 c 2 b 2 NX"), Reply::integer(0));
  EXPECT_EQ(run("MSETEX 2 a 2 c 2 XX"), Reply::integer(0));
  EXPECT_EQ(run("MSETEX 2 a 3 b 4 XX"), Reply::integer(1));
  EXPECT_EQ(run("MGET a b"), Reply::bulks({"3", "4"}));
  EXPECT_THAT(take_log(), ElementsAre("MSETNX a 1 b 1", "MSET a 3 b 4"));
}

TEST_P(AssignmentTest, MsetexLogsOneTransactionOfPlainWrites) {
  EXPECT_EQ(run("MSETEX 2 a 1 b 2 EX 1"), Reply::integer(1));
  EXPECT_THAT(take_log(), ElementsAre("MULTI", "SET a 1 PXAT 1800000001000",
                                      "SET b 2 PXAT 1800000001000", "EXEC"));
  EXPECT_EQ(run("MSETEX 2 a 3 c 4 KEEPTTL"), Reply::integer(1));
  EXPECT_THAT(take_log(), ElementsAre("MULTI", "SET a 3 KEEPTTL", "SET c 4 KEEPTTL", "EXEC"));
  EXPECT_EQ(run("PTTL a"), Reply::integer(1000));
  EXPECT_EQ(run("MSETEX 2 a 5 d 6 PXAT 1"), Reply::integer(1));
  EXPECT_THAT(take_log(), ElementsAre("DEL a"));
}

TEST_P(AssignmentTest, MsetexChecksItsCount) {
  EXPECT_EQ(run("MSETEX 0 a 1"), Reply::error("ERR invalid numkeys value"));
  EXPECT_EQ(run("MSETEX 2147483648 a 1"), Reply::error("ERR invalid numkeys value"));
  EXPECT_EQ(run("MSETEX 2 a 1 b"), Reply::error("ERR wrong number of key-value pairs"));
  EXPECT_EQ(run("MSETEX 1 a 1 GET"), kSyntaxError);
}

}  // namespace
}  // namespace spillway
