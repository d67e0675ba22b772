// Small requests that ask for much. The kernel ends a server that takes the memory or the time.

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

// `start`, and then `more` so many times.
Words with_repeats(std::string_view start, std::string_view more, std::size_t times) {
  Words words = words_of(start);
  const Words tail = words_of(more);
  for (; times > 0; --times) words.insert(words.end(), tail.begin(), tail.end());
  return words;
}

class LimitsTest : public testing::Test {
 protected:
  LimitsTest() {
    cap(RLIMIT_CPU, 60);
    cap(RLIMIT_FSIZE, kGiB);
    // A sanitizer keeps what is freed.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    const std::string status = read_file("/proc/" + std::to_string(server_.id()) + "/status");
    cap(RLIMIT_DATA, std::stoul(status.substr(status.find("VmData:") + 7)) * kKiB + 384 * kMiB);
#endif
  }
  void TearDown() override { EXPECT_EQ(client_.run("PING"), Reply::status("PONG")); }

  void cap(decltype(RLIMIT_CPU) resource, rlim_t most) const {
    const rlimit limit{most, most};
    EXPECT_EQ(prlimit(server_.id(), resource, &limit, nullptr), 0);
  }
  std::string error_of(const Words& request) {
    const Reply reply = client_.run_words(request);
    return reply.is_error() ? reply.text : "no error from " + request.front();
  }
  std::string error_of(std::string_view line) { return error_of(words_of(line)); }

  TempDirectory directory_;
  ServerProcess server_{spillway_command(directory_.path(), "--maxmemory 64mb --appendfsync no")};
  SocketClient client_{server_.port()};
};

TEST_F(LimitsTest, DeclaredSizesTakeNoMemoryBeforeTheirBytesArrive) {
  std::deque<SocketClient> senders;
  for (int count = 0; count < 20; ++count) {
    SocketClient& sender = senders.emplace_back(server_.port());
    sender.send_bytes("PING\r\n*2147483647\r\n$536870912\r\nab");
    sender.receive();
  }
  EXPECT_LT(std::stoul(client_.run("INFO memory").field("mem_clients_normal")), kMiB);

  // Each has 2^32 - 1 bytes or elements: a string, a compressed one, a list, a hash and a stream.
  for (const char* start : {R"(\x00)", R"(\x00\xc3\x01)", R"(\x01)", R"(\x04)", R"(\x0f)"}) {
    const std::string rest =
        R"(\x80\xff\xff\xff\xff\x01a\x0a\x00\x00\x00\x00\x00\x00\x00\x00\x00")";
    EXPECT_EQ(error_of("RESTORE k 0 \"" + (start + rest)), "ERR Bad data format");
  }
}

TEST_F(LimitsTest, RequestsPastTheLimitsOfSizeAreRefusedAtTheirStart) {
  const auto answer_to = [&](const std::string& bytes) {
    SocketClient sender(server_.port());
    sender.send_bytes(bytes);
    return sender.receive_rest();
  };
  EXPECT_THAT(answer_to("*2147483648\r\n"), HasSubstr("invalid multibulk length"));
  EXPECT_THAT(answer_to("*1\r\n$536870913\r\n"), HasSubstr("invalid bulk length"));
  EXPECT_THAT(answer_to("*1\r\n*1\r\n"), HasSubstr("expected '$', got '*'"));
  EXPECT_THAT(answer_to(std::string(64 * kKiB + 1, 'a')), HasSubstr("too big inline request"));
  client_.run("CONFIG SET requirepass secret");
  EXPECT_THAT(answer_to("*11\r\n"), HasSubstr("unauthenticated multibulk length"));
  EXPECT_THAT(answer_to("*1\r\n$16385\r\n"), HasSubstr("unauthenticated bulk length"));
}

TEST_F(LimitsTest, HugeCountsCostWhatTheValueHolds) {
  for (const char* line : {"SADD s a", "HSET h a 1", "ZADD z 1 a", "RPUSH l a", "XADD x 1 a 1",
                           "XGROUP CREATE x g 0", "GEOADD p 0 0 a"}) {
    client_.run(line);
  }
  for (const std::string start :
       {"SRANDMEMBER s", "HRANDFIELD h", "ZRANDMEMBER z", "SCAN 0 COUNT", "HSCAN h 0 COUNT",
        "LRANGE l 0", "LPOS l a COUNT", "SORT l ALPHA LIMIT 0", "ZRANGE z 0", "XRANGE x - + COUNT",
        "XPENDING x g - +", "XAUTOCLAIM x g c 0 0 COUNT", "XINFO STREAM x FULL COUNT",
        "SLOWLOG GET", "GEOSEARCH p FROMMEMBER a BYRADIUS 1 m COUNT", "SPOP s", "ZPOPMIN z",
        "LPOP l"}) {
    EXPECT_FALSE(client_.run(start + " 100000000000000").is_error()) << start;
  }
}

TEST_F(LimitsTest, SamplesWithRepeatsAreBoundedInCountAndInBytes) {
  client_.run("CONFIG SET proto-max-bulk-len 1mb");
  const std::string large(300 * kKiB, 'a');
  client_.run_words({"SADD", "s", large});
  client_.run_words({"HSET", "h", "a", large});
  client_.run_words({"ZADD", "z", "1", large});
  EXPECT_EQ(client_.run("SRANDMEMBER s -3").elements.size(), 3U);
  EXPECT_EQ(error_of("SRANDMEMBER s -100000001"), "ERR value is out of range");
  for (const char* line : {"SRANDMEMBER s -100000000", "HRANDFIELD h -100000000 WITHVALUES",
                           "ZRANDMEMBER z -100000000"}) {
    EXPECT_THAT(error_of(line), HasSubstr("more than proto-max-bulk-len"));
  }
}

TEST_F(LimitsTest, ReadStopsOnceItsReplyIsPastALimit) {
  client_.run("SETRANGE large 536870911 a");
  client_.run("CONFIG SET client-output-buffer-limit 'normal 4mb 0 0' script-max-memory 4mb");
  const Words read = with_repeats("MGET", "large", 100'000);
  EXPECT_THROW(SocketClient(server_.port()).run_words(read), ConnectionLost);

  SocketClient batcher(server_.port());
  batcher.run("MULTI");
  batcher.run_words(read);
  EXPECT_THROW(batcher.run("EXEC"), ConnectionLost);

  EXPECT_THAT(
      error_of(with_repeats("EVAL \"redis.pcall('mget', unpack(KEYS))\" 7000", "large", 7000)),
      HasSubstr("script-max-memory"));
}

TEST_F(LimitsTest, ReplyWithoutStringsIsLimitedToo) {
  client_.run_words(with_repeats("RPUSH l", "1", 100'000));
  client_.run("CONFIG SET client-output-buffer-limit 'normal 300kb 0 0'");
  EXPECT_THROW(SocketClient(server_.port()).run_words(with_repeats("SORT_RO l", "GET x", 10'000)),
               ConnectionLost);
}

TEST_F(LimitsTest, PatternThatCouldTakeLongIsRefused) {
  const std::string name(kMiB, 'a');
  client_.run_words({"HSET", name, name, "1"});
  const std::string slow = "*" + name.substr(kMiB / 2) + "b*";
  for (const Words& request : std::vector<Words>{{"KEYS", slow},
                                                 {"SCAN", "0", "MATCH", slow},
                                                 {"HSCAN", name, "0", "MATCH", slow},
                                                 {"PSUBSCRIBE", "news", slow},
                                                 {"PUBSUB", "CHANNELS", slow},
                                                 {"FUNCTION", "LIST", "LIBRARYNAME", slow}}) {
    EXPECT_THAT(error_of(request), HasSubstr("pattern too complex"));
  }
  EXPECT_EQ(client_.run("PUBSUB NUMPAT"), Reply::integer(0));
  EXPECT_EQ(client_.run_words({"KEYS", name + "*" + std::string(4096, '*')}), Reply::bulks({name}));
}

TEST_F(LimitsTest, LongStringsAndLargeFiltersCostWhatIsWritten) {
  for (const char* line :
       {"SETRANGE a 536870911 a", "SETBIT b 4294967295 1", "BITCOUNT b",
        "BF.RESERVE c 0.000001 1000000000", "BF.MADD c a b", "CF.RESERVE d 1000000000",
        "CF.ADD d a", "CMS.INITBYDIM e 4000000000 4", "CMS.INCRBY e a 1",
        "TOPK.RESERVE f 1000000 2000000000 4 0.9", "TOPK.ADD f a"}) {
    EXPECT_FALSE(client_.run(line).is_error()) << line;
  }
  EXPECT_THAT(error_of("SETRANGE a 536870912 a"), HasSubstr("proto-max-bulk-len"));
  EXPECT_THAT(error_of("SETBIT b 4294967296 1"), HasSubstr("out of range"));
  EXPECT_THAT(error_of("LCS a b"), HasSubstr("proto-max-bulk-len"));
  EXPECT_THAT(error_of("BF.RESERVE g 1e-300 1000000000"), HasSubstr("Insufficient memory"));
}

TEST_F(LimitsTest, ItemsThatWouldChangeTooMuchOfAFilterAreRefused) {
  client_.run("BF.RESERVE b 1e-300 100000000");
  client_.run("BF.RESERVE growing 1e-300 1000 EXPANSION 32768");
  client_.run("CMS.INITBYDIM c 4000000 4096");
  client_.run("TOPK.RESERVE t 1 2000000 4096 0.9");
  for (Words request : {words_of("BF.MADD b"), words_of("BF.MADD growing"), words_of("TOPK.ADD t"),
                        words_of("BF.INSERT new ERROR 1e-300 CAPACITY 100000000 ITEMS"),
                        words_of("CMS.INCRBY c"), words_of("TOPK.INCRBY t")}) {
    for (int item = 1; item <= 4000; ++item) request.push_back(std::to_string(item));
    EXPECT_THAT(error_of(request), HasSubstr("send fewer at once"));
  }
  EXPECT_EQ(client_.run("EXISTS new"), Reply::integer(0));
  EXPECT_EQ(client_.run_words(with_repeats("BF.MADD plain", "a", 100'000)).elements.size(),
            100'000U);
}

TEST_F(LimitsTest, ScriptIsBoundedInMemoryNestingAndWrites) {
  client_.run("CONFIG SET script-max-memory 16mb client-query-buffer-limit 1mb");
  const auto failure_of = [&](const char* script) { return error_of(Words{"EVAL", script, "0"}); };
  EXPECT_THAT(failure_of("local s = 'a' while true do s = s .. s end"),
              HasSubstr("script-max-memory"));
  EXPECT_THAT(failure_of("local function f() return 1 + f() end f()"), HasSubstr("stack overflow"));
  EXPECT_THAT(failure_of("cjson.decode(('['):rep(1e6))"), HasSubstr("too many nested"));
  EXPECT_THAT(failure_of("local s = ('a'):rep(1e5) while true do redis.call('set', 'k', s) end"),
              HasSubstr("OOM The script's writes"));
  EXPECT_EQ(client_.run("STRLEN k"), Reply::integer(100'000));
}

}  // namespace
}  // namespace spillway
