#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "spillway/error.h"
#include "spillway/resp/reply_reader.h"
#include "spillway/resp/reply_writer.h"

namespace spillway::resp {
namespace {

class RecordingSink : public ReplySink {
 public:
  void retire_tail() override { ++retirements; }
  void open_gap() override { gaps_.push_back(tail.size()); }
  void fill_gap(std::string_view bytes) override {
    tail.insert(gaps_.back(), bytes);
    gaps_.pop_back();
  }

  std::uint64_t end() const override { return tail.size(); }
  void take_back(std::uint64_t start) override { tail.truncate(start); }

  int retirements = 0;

 private:
  std::vector<std::size_t> gaps_;
};

class ReplyWriterTest : public testing::Test {
 protected:
  void write_what_the_protocols_differ_in() {
    writer_.null();
    writer_.null_array();
    writer_.real("1.5");
    writer_.verbatim("hi");
    writer_.set(2);
    writer_.map(2);
  }

  RecordingSink sink_;
  ReplyWriter writer_{sink_};
};

TEST_F(ReplyWriterTest, Resp2HasOnlyItsOwnTypes) {
  write_what_the_protocols_differ_in();
  EXPECT_EQ(sink_.tail.view(), "$-1\r\n*-1\r\n$3\r\n1.5\r\n$2\r\nhi\r\n*2\r\n*4\r\n");
}

TEST_F(ReplyWriterTest, Resp3HasTheRicherTypes) {
  writer_.set_protocol(Protocol::kResp3);
  write_what_the_protocols_differ_in();
  EXPECT_EQ(sink_.tail.view(), "_\r\n_\r\n,1.5\r\n=6\r\ntxt:hi\r\n~2\r\n%2\r\n");
}

TEST_F(ReplyWriterTest, IntegersOfEveryWidthPrintInFull) {
  using Limits = std::numeric_limits<std::int64_t>;
  for (const std::int64_t number : {Limits::min(), -1L, 0L, 9L, 10L, 99L, 100L, Limits::max()}) {
    sink_.tail.clear();
    writer_.integer(number);
    EXPECT_EQ(sink_.tail.view(), ":" + std::to_string(number) + "\r\n");
  }
}

TEST_F(ReplyWriterTest, UsersTextCannotPassForAFurtherReply) {
  writer_.error("ERR a\r\n+OK");
  writer_.status("b\n:1");
  writer_.bulk("c\r\n");
  EXPECT_EQ(sink_.tail.view(), "-ERR a  +OK\r\n+b :1\r\n$3\r\nc\r\n\r\n");
}

TEST_F(ReplyWriterTest, ArraysOfUnknownLengthNest) {
  writer_.begin_array();
  writer_.ok();
  writer_.begin_array();
  writer_.count(7);
  writer_.end_array(1);
  writer_.end_array(2);
  EXPECT_EQ(sink_.tail.view(), "*2\r\n+OK\r\n*1\r\n:7\r\n");
}

TEST_F(ReplyWriterTest, OnlyALongTailIsRetired) {
  writer_.bulk("short");
  EXPECT_EQ(sink_.retirements, 0);
  writer_.bulk(std::string(ReplySink::kTailBytesMax, 'x'));
  EXPECT_EQ(sink_.retirements, 1);
}

struct Sample {
  std::string_view bytes;
  Token token;
};

constexpr Sample kSamples[] = {
    {"+OK\r\n", {'+', "OK"}},
    {"-ERR no\r\n", {'-', "ERR no"}},
    {":-7\r\n", {':', "-7"}},
    {",1.5\r\n", {',', "1.5"}},
    {"#t\r\n", {'#', "t"}},
    {"(12\r\n", {'(', "12"}},
    {"$0\r\n\r\n", {'$', ""}},
    {"$3\r\na\r\n\r\n", {'$', "a\r\n"}},
    {"=5\r\ntxt:a\r\n", {'=', "txt:a"}},
    {"!3\r\nERR\r\n", {'!', "ERR"}},
    {"$-1\r\n", {'$', "", true}},
    {"*-1\r\n", {'*', "-1", true}},
    {"_\r\n", {'_', "", true}},
    {"*2\r\n", {'*', "2", false, 2}},
    {"~2\r\n", {'~', "2", false, 2}},
    {">2\r\n", {'>', "2", false, 2}},
    {"%2\r\n", {'%', "2", false, 4}},
};

auto fields(const Token& token) {
  return std::tuple(token.marker, token.text, token.null, token.children);
}

TEST(ReplyReaderTest, TakesOneWholeToken) {
  for (const Sample& sample : kSamples) {
    const std::string stream = std::string(sample.bytes) + "+next";
    std::string_view input = stream;
    EXPECT_EQ(fields(take_token(input).value_or(Token{})), fields(sample.token));
    EXPECT_EQ(input, "+next");
  }
}

TEST(ReplyReaderTest, LeavesPartOfATokenUntouched) {
  for (const Sample& sample : kSamples) {
    for (std::size_t size = 0; size < sample.bytes.size(); ++size) {
      std::string_view input = sample.bytes.substr(0, size);
      EXPECT_FALSE(take_token(input).has_value()) << input;
      EXPECT_EQ(input.size(), size);
    }
  }
}

TEST(ReplyReaderTest, RefusesWhatIsNotResp) {
  for (std::string_view input : {"HTTP/1.1 400\r\n", "$x\r\n", "$-2\r\n", "*\r\n"}) {
    EXPECT_THROW(take_token(input), ProtocolError) << input;
  }
}

}  // namespace
}  // namespace spillway::resp
