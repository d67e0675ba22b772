#include "conversation.h"

namespace spillway {
namespace {

class StringTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(StringTest);

TEST_P(StringTest, MissingKeyReadsAsNullOrEmpty) {
  EXPECT_EQ(run("GET page"), Reply::null());
  EXPECT_EQ(run("STRLEN page"), Reply::integer(0));
  EXPECT_EQ(run("GETRANGE page 0 -1"), Reply::bulk(""));
  EXPECT_EQ(run("DIGEST page"), Reply::null());
  EXPECT_EQ(run("GETDEL page"), Reply::null());
  EXPECT_EQ(run("GETEX page EX 0"), Reply::null());
  EXPECT_THAT(take_log(), IsEmpty());
}

TEST_P(StringTest, ValuesAndNamesAreBinary) {
  EXPECT_EQ(run(R"(SET "\x00\r\n" "a\x00\xff")"), Reply::ok());
  EXPECT_EQ(run(R"(GET "\x00\r\n")"), Reply::bulk(std::string_view("a\0\xff", 3)));
  EXPECT_EQ(run(R"(SET "" "")"), Reply::ok());
  EXPECT_EQ(run(R"(GET "")"), Reply::bulk(""));
}

TEST_P(StringTest, MgetAnswersEachNameInOrder) {
  run("MSET a 1 b 2");
  EXPECT_EQ(run("MGET b none a"),
            Reply::array({Reply::bulk("2"), Reply::null(), Reply::bulk("1")}));
}

TEST_P(StringTest, GetrangeClampsItsOffsets) {
  run("SET word spillway");
  EXPECT_EQ(run("GETRANGE word 0 4"), Reply::bulk("spill"));
  EXPECT_EQ(run("SUBSTR word -3 -1"), Reply::bulk("way"));
  EXPECT_EQ(run("GETRANGE word -9223372036854775808 9223372036854775807"), Reply::bulk("spillway"));
  EXPECT_EQ(run("GETRANGE word 0 -100"), Reply::bulk("s"));
  EXPECT_EQ(run("GETRANGE word -100 -200"), Reply::bulk(""));
  EXPECT_EQ(run("GETRANGE word 8 9"), Reply::bulk(""));
  EXPECT_EQ(run("GETRANGE word 0 end"), kNotInteger);
}

TEST_P(StringTest, AppendAndSetrangeKeepTheExpiry) {
  EXPECT_EQ(run("APPEND word spill"), Reply::integer(5));
  run("EXPIRE word 100");
  EXPECT_EQ(run("APPEND word way"), Reply::integer(8));
  EXPECT_EQ(run("SETRANGE word 0 S"), Reply::integer(8));
  EXPECT_EQ(run("GET word"), Reply::bulk("Spillway"));
  EXPECT_EQ(run("TTL word"), Reply::integer(100));
}

TEST_P(StringTest, SetrangePadsWithZeros) {
  EXPECT_EQ(run("SETRANGE gap 2 x"), Reply::integer(3));
  EXPECT_EQ(run("GET gap"), Reply::bulk(std::string_view("\0\0x", 3)));
  EXPECT_EQ(run("SETRANGE gap -1 x"), Reply::error("ERR offset is out of range"));
}

TEST_P(StringTest, SetrangeOfNothingChangesNothing) {
  EXPECT_EQ(run("SETRANGE gap 9999999999 ''"), Reply::integer(0));
  EXPECT_EQ(run("EXISTS gap"), Reply::integer(0));
  EXPECT_THAT(take_log(), IsEmpty());
}

TEST_P(StringTest, StringCannotOutgrowTheBulkLimit) {
  const Reply too_long =
      Reply::error("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
  run("CONFIG SET proto-max-bulk-len 1mb");
  EXPECT_EQ(run("SETRANGE blob 1048575 x"), Reply::integer(1048576));
  EXPECT_EQ(run("APPEND blob y"), too_long);
  EXPECT_EQ(run("SETRANGE blob 9223372036854775807 y"), too_long);
  EXPECT_EQ(run("STRLEN blob"), Reply::integer(1048576));
}

TEST_P(StringTest, ReplayIgnoresALowerBulkLimit) {
  EXPECT_EQ(run("SETRANGE blob 2000000 x"), Reply::integer(2000001));
  harness.crash();
  harness.start("--proto-max-bulk-len 1mb");
  EXPECT_EQ(run("STRLEN blob"), Reply::integer(2000001));
}

TEST_P(StringTest, GetdelLogsADelete) {
  run("SET token abc");
  EXPECT_EQ(run("GETDEL token"), Reply::bulk("abc"));
  EXPECT_EQ(run("EXISTS token"), Reply::integer(0));
  EXPECT_THAT(take_log(), ElementsAre("SET token abc", "DEL token"));
}

TEST_P(StringTest, GetexLogsOnlyWhatItChanges) {
  run("SET token abc");
  EXPECT_EQ(run("GETEX token PERSIST"), Reply::bulk("abc"));
  EXPECT_EQ(run("GETEX token EX 5"), Reply::bulk("abc"));
  EXPECT_EQ(run("GETEX token"), Reply::bulk("abc"));
  EXPECT_EQ(run("PTTL token"), Reply::integer(5000));
  EXPECT_EQ(run("GETEX token PERSIST"), Reply::bulk("abc"));
  EXPECT_EQ(run("GETEX token PXAT 1"), Reply::bulk("abc"));
  EXPECT_THAT(take_log(), ElementsAre("SET token abc", "PEXPIREAT token 1800000005000",
                                      "PERSIST token", "DEL token"));
}

TEST_P(StringTest, GetexRefusesBadOptions) {
  run("SET token abc");
  EXPECT_EQ(run("GETEX token EX 0"), Reply::error("ERR invalid expire time in 'getex' command"));
  EXPECT_EQ(run("GETEX token EX 5 PERSIST"), kSyntaxError);
  EXPECT_EQ(run("GETEX token KEEPTTL"), kSyntaxError);
}

TEST_P(StringTest, DigestIsXxh3) {
  run("MSET empty '' number 123");
  EXPECT_EQ(run("DIGEST empty"), Reply::bulk("2d06800538d394c2"));
  EXPECT_EQ(run("DIGEST number"), Reply::bulk("404a763b3f4c8c9a"));
}

TEST_P(StringTest, DelexDeletesOnlyIfItsComparisonHolds) {
  run("MSET a 123 b 123 c 123");
  EXPECT_EQ(run("DELEX a IFEQ 124"), Reply::integer(0));
  EXPECT_EQ(run("DELEX a IFNE 123"), Reply::integer(0));
  EXPECT_EQ(run("DELEX a IFDNE 404a763b3f4c8c9a"), Reply::integer(0));
  EXPECT_EQ(run("DELEX a IFEQ 123"), Reply::integer(1));
  EXPECT_EQ(run("DELEX b IFDEQ 404A763B3F4C8C9A"), Reply::integer(1));
  EXPECT_EQ(run("DELEX c"), Reply::integer(1));
  EXPECT_THAT(take_log(), ElementsAre("MSET a 123 b 123 c 123", "DEL a", "DEL b", "DEL c"));
}

TEST_P(StringTest, DelexChecksItsConditionOnlyOnAnExistingKey) {
  EXPECT_EQ(run("DELEX a UNLESS 1"), Reply::integer(0));
  EXPECT_EQ(run("DELEX a IFEQ"), Reply::error("ERR wrong number of arguments for 'delex' command"));
  run("SET a 1");
  EXPECT_EQ(run("DELEX a UNLESS 1"),
            Reply::error("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE"));
  EXPECT_EQ(run("DELEX a IFDEQ 1"), Reply::error("ERR must be exactly 16 hexadecimal characters"));
}

}  // namespace
}  // namespace spillway
