#include <random>
#include <string>

#include "conversation.h"
#include "values/string/string_value.h"

namespace spillway {
namespace {

class LongStringTest : public CommandTest {
 protected:
  // For values too long to print.
  bool holds(const std::string& key, const std::string& bytes) {
    return run_words({"GET", key}) == Reply::bulk(bytes);
  }
};
SPILLWAY_TEST_IN_EVERY_MODE(LongStringTest);

std::string numbered_bytes(std::size_t size) {
  std::string bytes;
  while (bytes.size() < size) bytes += std::to_string(bytes.size()) + ' ';
  bytes.resize(size);
  return bytes;
}

Reply size_of(const std::string& bytes) {
  return Reply::integer(static_cast<std::int64_t>(bytes.size()));
}

TEST_P(LongStringTest, GapTakesNoRoomAndReadsAsZeros) {
  run("SET text start EX 100");
  EXPECT_EQ(run("SETRANGE text 536870900 end"), Reply::integer(536870903));
  EXPECT_EQ(run("APPEND text !"), Reply::integer(536870904));
  EXPECT_EQ(run("STRLEN text"), Reply::integer(536870904));
  EXPECT_EQ(run("GETRANGE text 0 6"), Reply::bulk(std::string("start\0\0", 7)));
  EXPECT_EQ(run("GETRANGE text 5000000 5009999"), Reply::bulk(std::string(10000, '\0')));
  EXPECT_EQ(run("GETRANGE text -5 -1"), Reply::bulk(std::string("\0end!", 5)));
  EXPECT_EQ(run("TTL text"), Reply::integer(100));
  EXPECT_LT(std::stoll(run("MEMORY USAGE text").text), 4096);
}

TEST_P(LongStringTest, EditsAgreeWithAPlainCopy) {
  std::mt19937 random(1);
  std::string copy = numbered_bytes(String::kEditedPlainBytesMax);
  run_words({"SET", "text", copy});
  for (int round = 0; round < 8; ++round) {
    const std::size_t offset = random() % (2 * copy.size());
    const std::size_t size = 1 + random() % 20000;
    const std::string bytes = round % 3 == 2 ? std::string(size, '\0') : numbered_bytes(size);
    copy.resize(std::max(copy.size(), offset + size));
    copy.replace(offset, size, bytes);
    ASSERT_EQ(run_words({"SETRANGE", "text", std::to_string(offset), bytes}), size_of(copy));
    ASSERT_TRUE(holds("text", copy)) << round;
  }
}

TEST_P(LongStringTest, AssignedValueIsReadAndReplacedWhole) {
  const std::string bytes = numbered_bytes(String::kAssignedPlainBytesMax + 1);
  run_words({"SET", "text", bytes, "EX", "100"});
  run("COPY text copy");
  EXPECT_EQ(run("TTL text"), Reply::integer(100));
  EXPECT_TRUE(run("MGET text") == Reply::array({Reply::bulk(bytes)}));
  EXPECT_TRUE(run("GETSET text short") == Reply::bulk(bytes));
  EXPECT_EQ(run("GET text"), Reply::bulk("short"));
  EXPECT_TRUE(holds("copy", bytes));
}

TEST_P(LongStringTest, BothFormsCompareAlike) {
  std::string bytes(50000, '\0');
  bytes.back() = '1';
  run_words({"SET", "plain", bytes});
  run("SETRANGE chunked 49999 1");
  run("SET one 1");
  EXPECT_EQ(run("DIGEST chunked"), run("DIGEST plain"));
  EXPECT_EQ(run("LCS chunked one"), Reply::bulk("1"));
  EXPECT_EQ(run("INCR chunked"), kNotInteger);
  EXPECT_EQ(run("INCRBYFLOAT chunked 1"), Reply::error("ERR value is not a valid float"));
  EXPECT_EQ(run_words({"DELEX", "chunked", "IFEQ", "x" + bytes.substr(1)}), Reply::integer(0));
  EXPECT_EQ(run_words({"DELEX", "chunked", "IFEQ", bytes}), Reply::integer(1));
}

}  // namespace
}  // namespace spillway
