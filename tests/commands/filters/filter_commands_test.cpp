#include <cstdint>
#include <string>

#include "../conversation.h"
#include "spillway/endian.h"

namespace spillway {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

class FilterTest : public CommandTest {
 protected:
  // `family` is BF or CF.
  void copy_by_chunks(const std::string& family, const std::string& from, const std::string& to) {
    for (Reply chunk = run_words({family + ".SCANDUMP", from, "0"});
         chunk.elements[0].number() != 0;
         chunk = run_words({family + ".SCANDUMP", from, chunk.elements[0].text})) {
      ASSERT_EQ(
          run_words({family + ".LOADCHUNK", to, chunk.elements[0].text, chunk.elements[1].text}),
          Reply::ok());
    }
  }
};
SPILLWAY_TEST_IN_EVERY_MODE(FilterTest);

const Reply kWrongType =
    Reply::error("WRONGTYPE Operation against a key holding the wrong kind of value");

TEST_P(FilterTest, BloomFilterGrowsByLayers) {
  EXPECT_EQ(run("BF.RESERVE seen 0.001 2"), Reply::ok());
  EXPECT_EQ(run("BF.RESERVE seen 0.001 2"), Reply::error("ERR item exists"));
  EXPECT_EQ(run("BF.MADD seen a b a c d e f g"), integers({1, 1, 0, 1, 1, 1, 1, 1}));
  EXPECT_EQ(run("BF.MEXISTS seen a d g z"), integers({1, 1, 1, 0}));
  EXPECT_EQ(run("BF.CARD seen"), Reply::integer(7));
  EXPECT_THAT(run("BF.INFO seen").texts(),
              ElementsAre("Capacity", "14", "Size", "272", "Number of filters", "3",
                          "Number of items inserted", "7", "Expansion rate", "2"));
  copy_by_chunks("BF", "seen", "copy");
  EXPECT_EQ(run("DUMP copy"), run("DUMP seen"));
}

TEST_P(FilterTest, FullBloomFilterEndsTheReply) {
  const Reply full = Reply::error("ERR non scaling filter is full");
  EXPECT_EQ(run("BF.INSERT seen CAPACITY 1 NONSCALING ITEMS a b c"),
            Reply::array({Reply::integer(1), full}));
  take_log();
  EXPECT_EQ(run("BF.ADD seen b"), full);
  EXPECT_EQ(run("BF.ADD seen a"), Reply::integer(0));
  EXPECT_THAT(take_log(), IsEmpty());
  EXPECT_EQ(run("BF.INFO seen EXPANSION"), Reply::array({Reply::null()}));
}

TEST_P(FilterTest, CreationLogsTheSettingsThatItUsed) {
  run("CONFIG SET bf-error-rate 0.125 cf-bucket-size 3");
  run("BF.ADD seen a");
  run("CF.ADD held a");
  EXPECT_THAT(take_log(), testing::IsSupersetOf(
                              {"BF.RESERVE seen 0.125 100 EXPANSION 2", "BF.ADD seen a",
                               "CF.RESERVE held 1024 BUCKETSIZE 3 MAXITERATIONS 20 EXPANSION 1",
                               "CF.ADD held a"}));
}

TEST_P(FilterTest, ArraysAreRedisBloomsBitForBit) {
  run("BF.INSERT b ERROR 0.1 CAPACITY 4 ITEMS apple banana a-rather-longer-item");
  EXPECT_THAT(run("BF.SCANDUMP b 1").texts(), ElementsAre("9", "\x04\x12\x42\x48\x02\x06\x04\x26"));
  run("CF.INSERT c CAPACITY 8 ITEMS apple banana a-rather-longer-item");
  EXPECT_THAT(run("CF.SCANDUMP c 1").texts(), ElementsAre("9", "\0\0\xad\x73\x31\0\0\0"s));
}

TEST_P(FilterTest, RedisBloomsPayloadsAreRestored) {
  run(R"(RESTORE b 0 "\a\x810\x16\xe5\xa2\x89\xbe\xf8\x04\x02\x03\x02\x01\x02\x05\x02\x02\x02\x04)"
      R"(\x04\x9a\x99\x99\x99\x99\x99\xa9?\x02\x05\x04J\xf7\xd4\x9e\xde\xf0\x18@\x02@@\x02\x00\x05)"
      R"(\b\x04\x12BH\x02\x06\x04&\x02\x03\x00\x0e\x00\x15e\xc2\xea\xc3\xf23'")");
  EXPECT_EQ(run("BF.MEXISTS b apple banana cherry"), integers({1, 1, 0}));
  run(R"(RESTORE c 0 "\a\x810\x16\xe5\xa2\x89\x82\x14\x04\x02\x01\x02\x04\x02\x03\x02\x00\x02\x02)"
      R"(\x02\x14\x02\x01\x02\x04\x05\b\x00\x00\xads1\x00\x00\x00\x00\x0e\x00\xb5\xb7\xcd}\x1f\x8f)"
      R"(\x91\"")");
  EXPECT_EQ(run("CF.MEXISTS c apple banana cherry"), integers({1, 1, 0}));
  run(R"(RESTORE s 0 "\a\x81\b\xc4\xa4\xf96\x0f\x10\x00\x02\x03\x02\x02\x02\x0c\x05\x18\x00\x00)"
      R"(\x00\x00\x0c\x00\x00\x00\x00\x00\x00\x00\x05\x00\x00\x00\x00\x00\x00\x00\a\x00\x00\x00)"
      R"(\x00\x0e\x00 l\x10\x997\xe5\xf3\x29")");
  EXPECT_EQ(run("CMS.QUERY s apple banana"), integers({5, 7}));
  run(R"(RESTORE t 0 "\a\x81N\x8aJ\xf96\x0f\x10\x00\x02\x02\x02\x02\x02\x01\x04\xcd\xcc\xcc\xcc)"
      R"(\xcc\xcc\xec?\x05\x10\xb6\x99\xb3$\x05\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x05)"
      R"(\xc3\x1d0\x01\x00\x00\xe0\r\x00\x04\xb6\x99\xb3$\x05 \x1a\a\xc8>\x0c^\b\x7f\x00\x00@\x0b )"
      R"(\x00\x00\x00\x05\x01\x00\x05\x06apple\x00\x00\x0e\x00\xa3\xa1\xcd\x13\x12\xbf\x9f>")");
  run("TOPK.ADD t apple");
  EXPECT_THAT(run("TOPK.LIST t WITHCOUNT").texts(), ElementsAre("apple", "6"));
}

TEST_P(FilterTest, DamagedChunksAreRefused) {
  run("BF.ADD seen a");
  std::string header = run("BF.SCANDUMP seen 0").elements[1].text;
  const Reply bad = Reply::error("ERR received bad data");
  EXPECT_EQ(run_words({"BF.LOADCHUNK", "new", "1", header.substr(1)}), bad);
  header[35] = '\x7f';  // The top of the number of bits.
  EXPECT_EQ(run_words({"BF.LOADCHUNK", "new", "1", header}), bad);
  EXPECT_EQ(run("BF.LOADCHUNK seen 146 ab"),
            Reply::error("ERR invalid chunk - Too big for current filter"));
  EXPECT_EQ(run("BF.LOADCHUNK seen 999 ab"), Reply::error("ERR invalid offset - no link found"));
  EXPECT_EQ(run_words({"CF.LOADCHUNK", "new", "1", std::string(38, '\x01')}),
            Reply::error("Couldn't create filter!"));
  EXPECT_EQ(run("EXISTS new"), Reply::integer(0));
}

TEST_P(FilterTest, CuckooFilterCountsDeletesAndCompacts) {
  run("CF.RESERVE held 4");
  EXPECT_EQ(run("CF.INSERT held ITEMS a a a a a"), integers({1, 1, 1, 1, 1}));
  EXPECT_EQ(run("CF.INSERTNX held NOCREATE ITEMS a"), integers({0}));
  EXPECT_THAT(run("CF.DEBUG held").text, HasSubstr("items:5 deletes:0 filters:3"));
  copy_by_chunks("CF", "held", "copy");
  EXPECT_EQ(run("DUMP copy"), run("DUMP held"));
  EXPECT_EQ(run("CF.DEL held a"), Reply::integer(1));
  EXPECT_EQ(run("CF.DEL held b"), Reply::integer(0));
  EXPECT_THAT(run("CF.DEBUG held").text, HasSubstr("items:4 deletes:0 filters:2"));
  // Its two buckets are the same one here, which RedisBloom counts twice too.
  EXPECT_EQ(run("CF.COUNT held a"), Reply::integer(8));
}

TEST_P(FilterTest, FullCuckooFilterStaysAsItWas) {
  run("CF.RESERVE held 4 EXPANSION 0");
  EXPECT_EQ(run("CF.INSERT held ITEMS a a a"), integers({1, 1, -1}));
  take_log();
  EXPECT_EQ(run("CF.ADD held b"), Reply::error("Filter is full"));
  EXPECT_THAT(take_log(), IsEmpty());
  run("CONFIG SET cf-max-expansions 1");
  EXPECT_EQ(run("CF.ADD held b"), Reply::error("Maximum expansions reached"));
}

TEST_P(FilterTest, SketchesMergeByWeightOrNotAtAll) {
  run("CMS.INITBYPROB a 0.001 0.01");
  run("CMS.INITBYDIM b 2000 7");
  EXPECT_EQ(run("CMS.INCRBY a x 5 y 2 x 1"), integers({5, 2, 6}));
  run("CMS.INCRBY b x 1");
  run("EXPIRE a 100");
  EXPECT_EQ(run("CMS.MERGE a 2 a b WEIGHTS 2 -3"), Reply::ok());
  EXPECT_EQ(run("CMS.MERGE a 1 b WEIGHTS -1"), Reply::error("CMS: MERGE overflow"));
  EXPECT_EQ(run("CMS.QUERY a x y z"), integers({9, 4, 0}));
  EXPECT_THAT(run("CMS.INFO a").texts(), ElementsAre("width", "2000", "depth", "7", "count", "13"));
  EXPECT_EQ(run("TTL a"), Reply::integer(100));
  EXPECT_EQ(run("CMS.INCRBY b x 4294967296"), Reply::array({Reply::error("CMS: INCRBY overflow")}));
}

TEST_P(FilterTest, TopKNamesWhatItPushesOut) {
  const std::string binary = "b\0b"s;
  run("TOPK.RESERVE top 2 50 3 0.9");
  run_words({"TOPK.INCRBY", "top", "", "3", binary, "2"});
  EXPECT_EQ(run_words({"RESTORE", "top", "0", run("DUMP top").text, "REPLACE"}), Reply::ok());
  EXPECT_EQ(run("TOPK.ADD top c c"), Reply::array({Reply::null(), Reply::bulk(binary)}));
  EXPECT_THAT(run("TOPK.LIST top WITHCOUNT").texts(), ElementsAre("", "3", "c", "2"));
  EXPECT_EQ(run("TOPK.QUERY top c d"), integers({1, 0}));
  const Reply partly = run("TOPK.INCRBY top c 1 c 100001 c 1");
  EXPECT_EQ(partly.elements.size(), 3U);
  EXPECT_TRUE(partly.elements.back().is_error());
  EXPECT_EQ(run("TOPK.COUNT top c d"), integers({3, 0}));
}

TEST_P(FilterTest, SizesPastTheLimitsAreRefused) {
  EXPECT_EQ(run("BF.RESERVE a 1e-300 1073741824"),
            Reply::error("ERR Insufficient memory to create filter"));
  for (const char* line : {"CMS.INITBYDIM a 17179869185 1", "CMS.INITBYDIM a 1 4097",
                           "TOPK.RESERVE a 1048577", "TOPK.RESERVE a 1 4294967295 3 1"}) {
    EXPECT_THAT(run(line).text, HasSubstr("Insufficient memory")) << line;
  }
  EXPECT_EQ(run("DBSIZE"), Reply::integer(0));
}

TEST_P(FilterTest, TheyAreKeysLikeAnyOther) {
  run("BF.INSERT seen CAPACITY 100000 ITEMS a b c");
  EXPECT_EQ(run("TYPE seen"), Reply::status("MBbloom--"));
  EXPECT_EQ(run("OBJECT ENCODING seen"), Reply::bulk("raw"));
  EXPECT_GT(run("MEMORY USAGE seen").number(), 8192);
  EXPECT_EQ(run("SCAN 0 TYPE MBbloom--").elements[1], Reply::bulks({"seen"}));
  EXPECT_EQ(run("GET seen"), kWrongType);
  EXPECT_EQ(run("CF.ADD seen a"), kWrongType);
  EXPECT_EQ(run("CF.EXISTS seen a"), Reply::integer(0));
  run("COPY seen copy");
  run("PEXPIRE seen 10");
  run("BF.ADD seen d");
  run("RENAME copy renamed");
  advance(11ms);
  EXPECT_EQ(run("BF.EXISTS seen a"), Reply::integer(0));
  EXPECT_EQ(run("BF.MEXISTS renamed a d"), integers({1, 0}));
}

TEST_P(FilterTest, Resp3HasBooleansAndMaps) {
  run("HELLO 3");
  EXPECT_EQ(run("BF.ADD seen a"), (Reply{'#', "t"}));
  EXPECT_EQ(run("BF.INFO seen items"),
            Reply::map({Reply::status("Number of items inserted"), Reply::integer(1)}));
  EXPECT_EQ(run("CF.INSERTNX held ITEMS a a"), integers({1, 0}));
}

TEST(ModuleTest, OnlyRedisBloomLoads) {
  EngineHarness harness("--enable-module-command yes");
  EXPECT_EQ(harness.run("MODULE LOADEX /lib/redisbloom.so CONFIG cf-bucket-size 4 ARGS "
                        "INITIAL_SIZE 7"),
            Reply::ok());
  EXPECT_THAT(harness.run("CONFIG GET bf-initial-size").texts(), ElementsAre(testing::_, "7"));
  EXPECT_THAT(harness.run("CONFIG GET cf-bucket-size").texts(), ElementsAre(testing::_, "4"));
  EXPECT_THAT(harness.run("MODULE LOADEX redisbloom.so CONFIG port 1").text,
              HasSubstr("no setting"));
  EXPECT_THAT(harness.run("MODULE LOAD /lib/rejson.so").text, HasSubstr("rejson.so"));
  EXPECT_THAT(harness.run("MODULE UNLOAD bf").text, HasSubstr("can't unload"));
}

TEST(ModuleTest, OnlyListingIsAllowedByDefault) {
  EngineHarness harness;
  EXPECT_THAT(harness.run("MODULE LOAD redisbloom.so").text, HasSubstr("not allowed"));
  EXPECT_THAT(harness.run("MODULE LIST").elements.at(0).texts(),
              ElementsAre("name", "bf", "ver", "80800", "path", "", "args", ""));
  EXPECT_THAT(harness.run("COMMAND LIST FILTERBY MODULE bf").texts(),
              testing::Contains("topk.add"));
}

TEST_P(FilterTest, CompactionIsBoundedWithoutMaxmemoryToo) {
  constexpr std::uint64_t kFilterBytes = 60 * kGiB;
  // One item, 2^29 buckets, no deletions and 60 layers; then bucket size, kicks and expansion.
  std::string header;
  for (const std::uint64_t number : {1U, 1U << 29, 0U, 60U}) append_little_endian(header, number);
  header.append("\x02\x00\x14\x00\x01\x00", 6);
  // In one transaction, so that no base file has to hold it.
  run("MULTI");
  run_words({"CF.LOADCHUNK", "vast", "1", header});
  run("CF.COMPACT vast");
  run("DEL vast");
  const Reply replies = run("EXEC");
  ASSERT_EQ(replies.elements.at(0), Reply::ok());
  EXPECT_EQ(replies.elements.at(1).is_error(),
            kFilterBytes > static_cast<std::uint64_t>(harness.metric("maxmemory")) / 2);
}

}  // namespace
}  // namespace spillway
