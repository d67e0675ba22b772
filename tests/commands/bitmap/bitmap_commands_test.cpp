#include <string>
#include <utility>

#include "../conversation.h"

namespace spillway {
namespace {

class BitmapTest : public CommandTest {};
SPILLWAY_TEST_IN_EVERY_MODE(BitmapTest);

const Reply kBadOffset = Reply::error("ERR bit offset is not an integer or out of range");

TEST_P(BitmapTest, BitsAreNumberedFromTheTopOfTheFirstByte) {
  EXPECT_EQ(run("SETBIT bits 1 1"), Reply::integer(0));
  EXPECT_EQ(run("SETBIT bits 7 1"), Reply::integer(0));
  EXPECT_EQ(run("GET bits"), Reply::bulk("A"));
  EXPECT_EQ(run("GETBIT bits 7"), Reply::integer(1));
  EXPECT_EQ(run("GETBIT bits 800"), Reply::integer(0));
}

TEST_P(BitmapTest, OnlyAChangeOfBitsOrOfLengthIsLogged) {
  run("SETBIT bits 0 0");
  run("SETBIT bits 7 0");
  run("BITFIELD bits SET u8 0 0 OVERFLOW FAIL INCRBY u2 0 9");
  run("BITFIELD bits OVERFLOW FAIL SET u2 8 9");
  run("BITOP OR nothing missing");
  EXPECT_THAT(take_log(), ElementsAre("SETBIT bits 0 0", "BITFIELD bits OVERFLOW FAIL SET u2 8 9"));
  EXPECT_EQ(run("STRLEN bits"), Reply::integer(2));
}

TEST_P(BitmapTest, LargestBitmapIsCountedAndSearchedAcrossItsGaps) {
  run("SETBIT bits 4294967295 1");
  run("SETBIT bits 0 1");
  EXPECT_EQ(run("SETBIT bits 4294967296 1"), kBadOffset);
  EXPECT_EQ(run("STRLEN bits"), Reply::integer(536870912));
  EXPECT_EQ(run("BITCOUNT bits"), Reply::integer(2));
  EXPECT_EQ(run("BITCOUNT bits 1 -2 BIT"), Reply::integer(0));
  EXPECT_EQ(run("BITPOS bits 1 1 -1 BIT"), Reply::integer(4294967295));
  EXPECT_EQ(run("BITPOS bits 0 5000"), Reply::integer(40000));
}

TEST_P(BitmapTest, ZeroIsFoundPastTheEndOnlyInAnOpenRange) {
  run(R"(SET bits "\xff\xff")");
  EXPECT_EQ(run("BITPOS bits 0"), Reply::integer(16));
  EXPECT_EQ(run("BITPOS bits 0 1"), Reply::integer(16));
  EXPECT_EQ(run("BITPOS bits 0 0 -1"), Reply::integer(-1));
  EXPECT_EQ(run("BITPOS missing 0"), Reply::integer(0));
}

TEST_P(BitmapTest, EachOperationFollowsItsTruthTable) {
  run(R"(MSET a "\xf0\x01" b "\xcc" c "\xaa")");
  const std::pair<std::string, std::string> outcomes[] = {
      {"AND", {"\x80\0", 2}},   {"OR", "\xfe\x01"},       {"XOR", "\x96\x01"}, {"DIFF", "\x10\x01"},
      {"DIFF1", {"\x0e\0", 2}}, {"ANDOR", {"\xe0\0", 2}}, {"ONE", "\x16\x01"}};
  for (const auto& [operation, bytes] : outcomes) {
    EXPECT_EQ(run("BITOP " + operation + " result a b c"), Reply::integer(2));
    EXPECT_EQ(run("GET result"), Reply::bulk(bytes)) << operation;
  }
  EXPECT_EQ(run("BITOP NOT result missing"), Reply::integer(0));
  EXPECT_EQ(run("EXISTS result"), Reply::integer(0));
}

TEST_P(BitmapTest, LongOperandMayBeItsOwnTarget) {
  run("SETBIT bits 9999999 1");
  run("EXPIRE bits 100");
  EXPECT_EQ(run("BITOP NOT bits bits"), Reply::integer(1250000));
  EXPECT_EQ(run("BITCOUNT bits"), Reply::integer(9999999));
  EXPECT_EQ(run("BITPOS bits 0"), Reply::integer(9999999));
  EXPECT_EQ(run("TTL bits"), Reply::integer(-1));
}

TEST_P(BitmapTest, FieldWrapsSaturatesOrFails) {
  EXPECT_EQ(run("BITFIELD bits SET i8 #1 127 INCRBY i8 8 1 GET u8 8"), integers({0, -128, 128}));
  EXPECT_EQ(run("BITFIELD bits OVERFLOW SAT INCRBY i8 8 -1 INCRBY u4 0 99"), integers({-128, 15}));
  EXPECT_EQ(run("BITFIELD bits OVERFLOW FAIL INCRBY u4 0 1"), Reply::array({Reply::null()}));
  EXPECT_EQ(run("BITFIELD_RO bits GET u16 0"), integers({0xf080}));
  EXPECT_EQ(run("BITFIELD_RO bits SET u8 0 1"),
            Reply::error("ERR BITFIELD_RO only supports the GET subcommand"));
}

TEST_P(BitmapTest, FieldMayLieAcrossTwoChunks) {
  EXPECT_EQ(run("BITFIELD bits SET i64 806371 -2"), integers({0}));
  EXPECT_EQ(run("BITFIELD bits GET i64 806371 GET u2 806370"), integers({-2, 1}));
  EXPECT_EQ(run("BITCOUNT bits"), Reply::integer(63));
}

TEST_P(BitmapTest, FieldNumberThatOverflowsIsRefused) {
  EXPECT_EQ(run("BITFIELD bits SET u8 0 1 SET u8 #2305843009213693952 1"), kBadOffset);
  EXPECT_EQ(run("EXISTS bits"), Reply::integer(0));
}

}  // namespace
}  // namespace spillway
