#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "commands/conversation.h"
#include "rdb/listpack_encoder.h"
#include "spillway/endian.h"
#include "spillway/fast_random.h"
#include "storage/rdb/format.h"
#include "storage/rdb/rdb_writer.h"

namespace spillway {
namespace {

using namespace std::string_literals;

const Reply kBadData = Reply::error("ERR Bad data format");

std::string payload_of(std::string records, std::uint16_t version = 10) {
  append_little_endian(records, version);
  append_little_endian(records, rdb::extend_checksum(0, records));
  return records;
}

unsigned version_of(const std::string& payload) {
  return load<std::uint16_t>(&payload[payload.size() - 10]);
}

class DumpTest : public CommandTest {
 protected:
  std::string dump(const std::string& key) { return run_words({"DUMP", key}).text; }
  Reply restore(std::string_view key_and_ttl, const std::string& payload,
                std::string_view options = "") {
    return run(fmt::format("RESTORE {} {} {}", key_and_ttl, quote(payload), options));
  }

  const std::string text_ = payload_of("\x00\x04text"s);
};
SPILLWAY_TEST_IN_EVERY_MODE(DumpTest);

TEST_P(DumpTest, RestoreMakesTheKeyAndIsLoggedWithAnAbsoluteTime) {
  EXPECT_EQ(run("DUMP a"), Reply::null());
  EXPECT_EQ(restore("a 5000", payload_of("\x00\x04text"s, 14)), Reply::ok());
  EXPECT_THAT(take_log(),
              ElementsAre(fmt::format("RESTORE a {} {} ABSTTL", kStartUnixMs + 5000, text_)));
  EXPECT_EQ(dump("a"), text_);
  EXPECT_EQ(run("PTTL a"), Reply::integer(5000));
  EXPECT_EQ(restore("a 0", text_), Reply::error("BUSYKEY Target key name already exists."));
  EXPECT_EQ(restore("a 0", text_, "REPLACE"), Reply::ok());
  EXPECT_EQ(run("PTTL a"), Reply::integer(-1));
}

TEST_P(DumpTest, TimeThatHasPassedOnlyDeletes) {
  run("SET a 1");
  take_log();
  EXPECT_EQ(restore("a 1", text_, "ABSTTL REPLACE"), Reply::ok());
  EXPECT_EQ(restore("a 1", text_, "ABSTTL"), Reply::ok());
  EXPECT_THAT(take_log(), ElementsAre("DEL a"));
}

TEST_P(DumpTest, RefusalsNameTheirCause) {
  EXPECT_EQ(restore("a -1", text_), Reply::error("ERR Invalid TTL value, must be >= 0"));
  EXPECT_EQ(restore("a 9223372036854775807", text_),
            Reply::error("ERR invalid expire time in 'restore' command"));
  EXPECT_EQ(restore("a 0", text_, "FREQ 1 IDLETIME 1"), kSyntaxError);
  EXPECT_EQ(restore("a 0", text_, "FREQ 256"),
            Reply::error("ERR Invalid FREQ value, must be >= 0 and <= 255"));
  EXPECT_EQ(restore("a 0", payload_of("\x00\x01x"s, 15)),
            Reply::error("ERR DUMP payload version or checksum are wrong"));
  for (const std::string& records :
       {""s, "\x02\x00"s, "\x02\x02\x01x\x01x"s, "\x04\x02\x01x\x01y\x01x\x01z"s,
        "\x03\x01\x01x\xfd"s, "\x1c\x00\x00"s}) {
    EXPECT_EQ(restore("a 0", payload_of(records)), kBadData) << quote(records);
  }
  EXPECT_THAT(take_log(), IsEmpty());
}

TEST_P(DumpTest, LargeValueWithARepeatedMemberIsRefused) {
  std::string records = "\x02\x42\x58";
  for (int index = 0; index < 600; ++index) records += fmt::format("\x04m{:03}", index % 599);
  EXPECT_EQ(restore("a 0", payload_of(records)), kBadData);
}

TEST_P(DumpTest, FieldsKeepTheirExpiry) {
  for (const std::string& value : {"short"s, std::string(100, 'x')}) {
    run("HSET a never 1 late 2 soon " + value);
    run("HPEXPIRE a 200 FIELDS 1 late");
    run("HPEXPIRE a 100 FIELDS 1 soon");
    EXPECT_EQ(version_of(dump("a")), 12U);
    EXPECT_EQ(restore("b 0", dump("a"), "REPLACE"), Reply::ok());
    EXPECT_EQ(run("OBJECT ENCODING b"), run("OBJECT ENCODING a"));
    EXPECT_EQ(run("HGETALL b"), run("HGETALL a"));
    advance(150ms);
    EXPECT_EQ(run("HPTTL b FIELDS 3 never late soon"), integers({-1, 50, -2}));
  }
}

TEST_P(DumpTest, StreamKeepsItsReleasedEntriesAndTokens) {
  for (const char* line : {"XADD a IDMP producer token * f 1", "XADD a * f 2", "XADD a * f 3",
                           "XGROUP CREATE a g 0", "XREADGROUP GROUP g ann STREAMS a >",
                           "XNACK a g FAIL IDS 2 1800000000000-2 1800000000000-0"}) {
    ASSERT_FALSE(run(line).is_error()) << line;
  }
  EXPECT_EQ(version_of(dump("a")), 14U);
  EXPECT_EQ(restore("b 0", dump("a")), Reply::ok());
  EXPECT_EQ(run("XINFO STREAM b FULL"), run("XINFO STREAM a FULL"));
  EXPECT_EQ(dump("b"), dump("a"));
  EXPECT_EQ(run("XADD b IDMP producer token * f 4"), Reply::bulk("1800000000000-0"));
}

TEST_P(DumpTest, StreamsCountOfAddedEntriesDoesNotWrap) {
  // No nodes, no entries and three zero IDs; the count; no groups.
  const std::string records =
      "\x13" + std::string(8, '\0') + "\x81" + std::string(8, '\xff') + '\0';
  EXPECT_EQ(restore("a 0", payload_of(records)), Reply::ok());
  EXPECT_EQ(run("XADD a 1-1 f v"), Reply::bulk("1-1"));
  EXPECT_EQ(restore("b 0", dump("a")), Reply::ok());
}

TEST_P(DumpTest, MigrateNamesItsKeysWhereverTheyAre) {
  EXPECT_EQ(run("COMMAND GETKEYS MIGRATE h 1 a 0 0 AUTH keys"), Reply::bulks({"a"}));
  EXPECT_EQ(run("COMMAND GETKEYS MIGRATE h 1 \"\" 0 0 AUTH2 keys keys KEYS a keys"),
            Reply::bulks({"a", "keys"}));
  EXPECT_EQ(run("MIGRATE h 1 \"\" 0 0 KEYS"), Reply::status("NOKEY"));
  EXPECT_EQ(run("MIGRATE h 1 a 0 0 AUTH"), kSyntaxError);
}

TEST(CompressedPayloadTest, TakesNoMoreOfTheLogThanOfTheRequest) {
  constexpr std::uint64_t kNodes = 16;
  constexpr std::uint64_t kPackedNode = 2;
  FastRandom random(1);
  std::string element(4000, '\0');
  for (char& byte : element) byte = static_cast<char>(random.below(256));
  rdb::ListpackEncoder listpack;
  for (int count = 0; count < 200; ++count) listpack.add(element);
  const std::string_view node = listpack.finish();

  std::string payload;
  RdbWriter out = RdbWriter::for_payload([&](std::string_view piece) { payload += piece; },
                                         {.compresses = true});
  out.begin_key(rdb::TypeByte::kListOfListpacks, {}, std::nullopt, rdb::kNewestRedisVersion);
  out.put_length(kNodes);
  for (std::uint64_t count = 0; count < kNodes; ++count) {
    out.put_length(kPackedNode);
    out.put_string(node);
  }
  out.finish();
  ASSERT_LT(payload.size(), kMiB);

  EngineHarness server;
  EXPECT_EQ(server.run_words({"RESTORE", "list", "0", payload}), Reply::ok());
  const std::string restamped = payload_of(payload.substr(0, payload.size() - 10));
  EXPECT_TRUE(server.logged_commands().back() == "RESTORE list 0 " + restamped);
  server.crash();
  server.start();
  EXPECT_EQ(server.run("LLEN list"), Reply::integer(3200));
}

TEST(DamagedPayloadTest, IsRefusedOrGivesAValueThatCommandsWorkOn) {
  const std::map<std::string, std::vector<const char*>> uses = {
      {"string", {"APPEND b x"}},
      {"list", {"LRANGE b 0 -1", "LPOP b 99"}},
      {"set", {"SADD b 5 x", "SPOP b 99"}},
      {"hash", {"HGETALL b", "HPERSIST b FIELDS 1 x", "HSET b x 1", "HDEL b x y"}},
      {"zset", {"ZINCRBY b 1 x", "ZPOPMIN b 99"}},
      {"stream",
       {"XINFO STREAM b FULL", "XREADGROUP GROUP g ann CLAIM 0 STREAMS b >", "XADD b * f 1",
        "XAUTOCLAIM b g bob 0 0", "XDEL b 2-1", "XGROUP DELCONSUMER b g ann", "XTRIM b MAXLEN ~ 0",
        "XADD b IDMP p t * f 1", "XINFO GROUPS b"}}};
  EngineHarness server("--appendfsync no");
  for (const char* line :
       {"RPUSH list 1 x aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", "SADD set 1 2 x", "HSET hash x 1 y 2",
        "HEXPIRE hash 9 FIELDS 1 x", "ZADD zset 1 x 2.5 y", "XADD stream 1-1 f 1",
        "XADD stream 2-1 g 2", "XADD stream IDMP p t * f 3", "XGROUP CREATE stream g 0",
        "XREADGROUP GROUP g ann STREAMS stream >", "XNACK stream g FAIL IDS 1 1-1"}) {
    ASSERT_FALSE(server.run(line).is_error()) << line;
  }
  FastRandom random(1);
  for (const char* key : {"list", "set", "hash", "zset", "stream"}) {
    const std::string whole = server.run_words({"DUMP", key}).text;
    const std::string records = whole.substr(0, whole.size() - 10);
    const auto restore = [&](const std::string& damaged) {
      return server.run_words({"RESTORE", "b", "0", payload_of(damaged), "REPLACE"});
    };
    for (std::size_t size = 0; size < records.size(); ++size) {
      EXPECT_EQ(restore(records.substr(0, size)), kBadData);
    }
    for (std::size_t round = 0; round < 6 * records.size(); ++round) {
      std::string damaged = records;
      char& byte = damaged[round / 6];
      const std::uint64_t flips = round % 2 == 0 ? 1U << random.below(8) : random.below(256);
      byte = static_cast<char>(byte ^ static_cast<char>(flips));
      if (restore(damaged) == kBadData) continue;
      const auto found = uses.find(server.run("TYPE b").text);
      if (found == uses.end()) continue;
      const std::string again = server.run("DUMP b").text;
      EXPECT_EQ(server.run_words({"RESTORE", "c", "0", again, "REPLACE"}), Reply::ok())
          << quote(damaged);
      for (const char* line : found->second) server.run(line);
    }
  }
}

}  // namespace
}  // namespace spillway
