#include <string>
#include <vector>

#include "../conversation.h"

namespace spillway {
namespace {

class HyperLogLogTest : public CommandTest {
 protected:
  // The numbers from `first` up to `end`.
  Reply add_numbers(const std::string& key, int first, int end) {
    std::vector<std::string> words = {"PFADD", key};
    for (; first < end; ++first) words.push_back(std::to_string(first));
    return run_words(words);
  }
};
SPILLWAY_TEST_IN_EVERY_MODE(HyperLogLogTest);

const Reply kCorrupt = Reply::error("INVALIDOBJ Corrupted HLL object detected");

// The counts and digests in these tests are those of Redis 8.8.
TEST_P(HyperLogLogTest, BothFormsHaveTheBytesOfRedis) {
  add_numbers("seen", 0, 1000);
  EXPECT_EQ(run("PFDEBUG ENCODING seen"), Reply::status("sparse"));
  EXPECT_EQ(run("PFCOUNT seen"), Reply::integer(1001));
  EXPECT_EQ(run("DIGEST seen"), Reply::bulk("c16e8f6ebbe0c74e"));
  add_numbers("seen", 1000, 20000);
  EXPECT_EQ(run("PFDEBUG ENCODING seen"), Reply::status("dense"));
  EXPECT_EQ(run("DIGEST seen"), Reply::bulk("9ce704bc163790fb"));
  EXPECT_EQ(run("PFCOUNT seen"), Reply::integer(19891));
}

TEST_P(HyperLogLogTest, OnlyNewRegistersAndNewCountsAreLogged) {
  EXPECT_EQ(run("PFADD seen a b c"), Reply::integer(1));
  EXPECT_EQ(run("PFADD seen c"), Reply::integer(0));
  EXPECT_EQ(run("PFCOUNT seen missing"), Reply::integer(3));
  EXPECT_EQ(run("PFCOUNT seen"), Reply::integer(3));
  EXPECT_EQ(run("PFCOUNT seen"), Reply::integer(3));
  EXPECT_EQ(run("PFCOUNT missing"), Reply::integer(0));
  EXPECT_THAT(take_log(), ElementsAre("PFADD seen a b c", "PFCOUNT seen"));
  EXPECT_EQ(run("PFDEBUG DECODE seen"),
            Reply::bulk("Z:8436 v:1,1 Z:4274 v:2,1 Z:3068 v:1,1 Z:603"));
}

TEST_P(HyperLogLogTest, MergeKeepsTheTargetsElementsAndExpiry) {
  run("PFADD all a b");
  run("EXPIRE all 100");
  run("PFADD more b c");
  EXPECT_EQ(run("PFMERGE all more missing"), Reply::ok());
  EXPECT_EQ(run("PFDEBUG TODENSE more"), Reply::integer(1));
  EXPECT_EQ(run("PFDEBUG ENCODING all"), Reply::status("sparse"));
  EXPECT_EQ(run("PFMERGE all more"), Reply::ok());
  EXPECT_EQ(run("PFDEBUG ENCODING all"), Reply::status("dense"));
  EXPECT_EQ(run("PFCOUNT all"), Reply::integer(3));
  EXPECT_EQ(run("TTL all"), Reply::integer(100));
}

TEST_P(HyperLogLogTest, OtherStringsAreRefusedAndLeftAlone) {
  const Reply refusal = Reply::error("WRONGTYPE Key is not a valid HyperLogLog string value.");
  run(R"(MSET empty "" text "sixteen bytes or more")");
  EXPECT_EQ(run("PFADD empty a"), refusal);
  EXPECT_EQ(run("PFCOUNT text"), refusal);
  // It has a register for the first element, and none for the second.
  run(R"(SET short "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80\x67\x0f")");
  take_log();
  EXPECT_EQ(run("PFADD short c a"), kCorrupt);
  EXPECT_EQ(run("PFCOUNT short"), kCorrupt);
  EXPECT_EQ(run("PFMERGE all short"), kCorrupt);
  EXPECT_EQ(run("PFDEBUG DECODE short"), Reply::bulk("Z:10000"));
  EXPECT_THAT(take_log(), IsEmpty());
}

TEST_P(HyperLogLogTest, ChunkedStringIsCorruptButForItsCachedCount) {
  run("PFADD seen a");
  run("PFCOUNT seen");
  run("SETRANGE seen 1000000 x");
  EXPECT_EQ(run("PFCOUNT seen"), Reply::integer(1));
  EXPECT_EQ(run("PFADD seen b"), kCorrupt);
  EXPECT_EQ(run("PFDEBUG GETREG seen"), kCorrupt);
}

TEST(HyperLogLogReplayTest, BytesDoNotDependOnTheSettingAtReplay) {
  for (const bool promoted : {false, true}) {
    EngineHarness harness(promoted ? "--hll-sparse-max-bytes 0" : "");
    harness.run("PFADD seen");
    harness.run("EXPIRE seen 100");
    harness.run("PFADD seen a b c");
    harness.run("PFMERGE merged seen");
    const Reply before = harness.run("MGET seen merged");
    harness.crash();
    harness.start(promoted ? "--hll-sparse-max-bytes 3000" : "--hll-sparse-max-bytes 0");
    EXPECT_TRUE(harness.run("MGET seen merged") == before) << promoted;
    EXPECT_EQ(harness.run("TTL seen"), Reply::integer(100));
  }
}

TEST(HyperLogLogSelfTest, Passes) { EXPECT_EQ(EngineHarness().run("PFSELFTEST"), Reply::ok()); }

}  // namespace
}  // namespace spillway
