#include "bench/reply_checker.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace spillway::bench {
namespace {

// Delivers the replies a byte at a time, to `requests` requests for key 7.
ReplyChecker::Tally check(const std::string& description, int requests, std::string_view replies) {
  const Values values(3);
  const CommandMix mix(std::vector{description}, values, /*fields=*/1);
  Random random(1);
  ReplyChecker checker(values);
  for (int request = 0; request < requests; ++request) checker.expect(mix.choose(random), 7);

  ReplyChecker::Tally total;
  std::string arrived;
  for (const char byte : replies) {
    arrived += byte;
    std::string_view rest = arrived;
    const ReplyChecker::Tally tally = checker.check(rest);
    arrived.erase(0, arrived.size() - rest.size());
    total.replies += tally.replies;
    total.misses += tally.misses;
  }
  EXPECT_TRUE(checker.all_answered());
  return total;
}

TEST(ReplyCheckerTest, CountsRepliesAndMisses) {
  const ReplyChecker::Tally tally = check("get", 3, "$3\r\n007\r\n$-1\r\n$3\r\n007\r\n");
  EXPECT_EQ(tally.replies, 3);
  EXPECT_EQ(tally.misses, 1);
}

TEST(ReplyCheckerTest, NestedArrayIsOneReply) {
  const ReplyChecker::Tally tally = check("X -> array", 2, "*2\r\n*2\r\n:1\r\n$-1\r\n+a\r\n*0\r\n");
  EXPECT_EQ(tally.replies, 2);
  EXPECT_EQ(tally.misses, 1);
}

TEST(ReplyCheckerTest, LongStringEndsWhereItsLengthSays) {
  const std::string reply = "$120\r\n" + std::string(120, '\r') + "\r\n";
  EXPECT_EQ(check("X -> string", 2, reply + reply).replies, 2);
}

TEST(ReplyCheckerTest, WrongRepliesAreRejected) {
  EXPECT_THROW(check("get", 1, "$3\r\n008\r\n"), WrongReply);
  EXPECT_THROW(check("set", 1, "$-1\r\n"), WrongReply);
  EXPECT_THROW(check("incr", 1, "+OK\r\n"), WrongReply);
  EXPECT_THROW(check("X", 1, "-ERR no\r\n"), WrongReply);
  EXPECT_THROW(check("X", 1, "*1\r\n-ERR no\r\n"), WrongReply);
  EXPECT_THROW(check("set", 1, "+OK\r\n+OK\r\n"), WrongReply);
}

}  // namespace
}  // namespace spillway::bench
