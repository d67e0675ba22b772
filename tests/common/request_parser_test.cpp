#include "spillway/resp/request_parser.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spillway/byte_buffer.h"
#include "spillway/error.h"
#include "spillway/resp/encoding.h"

namespace spillway::resp {
namespace {

using namespace std::string_literals;
using Requests = std::vector<std::vector<std::string>>;

// Feeds a parser as a connection does, with the bytes at a new address each time.
Requests parse_pieces(const std::vector<std::string_view>& pieces) {
  RequestParser parser;
  parser.limit_bulk_bytes(512 * kMiB);
  Requests requests;
  std::string unread;
  for (const std::string_view piece : pieces) {
    const std::string received = unread + std::string(piece);
    std::string_view input = received;
    Words words;
    while (const std::size_t size = parser.parse(input, words)) {
      requests.emplace_back(words.views.begin(), words.views.end());
      words.clear();
      input.remove_prefix(size);
    }
    EXPECT_TRUE(words.views.empty());
    unread = input;
  }
  return requests;
}

std::string error_of(const std::vector<std::string_view>& pieces) {
  try {
    parse_pieces(pieces);
  } catch (const ProtocolError& error) {
    return error.what();
  }
  return "no error";
}

TEST(RequestParserTest, APipelineReadsTheSameWhereverItIsSplit) {
  const std::string_view stream =
      "*3\r\n$3\r\nSET\r\n$0\r\n\r\n$12\r\n*1\r\n$2\r\nab\r\n\r\n"
      "ECHO \"a b\"\r\n\r\n*0\r\n*-5\r\nPING\n*1\r\n$4\r\nPING\r\n";
  const Requests expected = {
      {"SET", "", "*1\r\n$2\r\nab\r\n"}, {"ECHO", "a b"}, {}, {}, {}, {"PING"}, {"PING"}};
  for (std::size_t first = 0; first <= stream.size(); ++first) {
    for (std::size_t second = first; second <= stream.size(); ++second) {
      ASSERT_EQ(parse_pieces({stream.substr(0, first), stream.substr(first, second - first),
                              stream.substr(second)}),
                expected)
          << "split at " << first << " and " << second;
    }
  }
}

TEST(RequestParserTest, CountsAndLengthsOfEveryWidthReadBackByteByByte) {
  for (const std::size_t number : {1, 9, 10, 99, 100, 999, 1000}) {
    std::vector<std::string> words(number, "w");
    words.back() = std::string(number, '\0');
    ByteBuffer encoded;
    append_command(encoded, std::vector<std::string_view>(words.begin(), words.end()));
    std::vector<std::string_view> bytes;
    for (const char& byte : encoded.view()) bytes.emplace_back(&byte, 1);
    EXPECT_EQ(parse_pieces(bytes), Requests{words});
    EXPECT_EQ(parse_pieces({encoded.view()}), Requests{words});
  }
}

TEST(RequestParserTest, WordsOfEarlierRequestsSurviveLaterOnes) {
  RequestParser parser;
  Words words;
  EXPECT_EQ(parser.parse("GET 'a'\n", words), 8U);
  EXPECT_EQ(parser.parse("GET 'b'\n", words), 8U);
  EXPECT_EQ(parser.parse("*2\r\n$3\r\nGET\r\n", words), 0U);
  EXPECT_EQ(words.views, (std::vector<std::string_view>{"GET", "a", "GET", "b"}));
}

// The messages are those of Redis 8.8.
TEST(RequestParserTest, MalformedRequestsGetRedisErrorsWhereverTheyAreSplit) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"*x\r\n", "invalid multibulk length"},
      {"*\r\n", "invalid multibulk length"},
      {"*01\r\n$4\r\n", "invalid multibulk length"},
      {"*+1\r\n", "invalid multibulk length"},
      {"*2147483648\r\n", "invalid multibulk length"},
      {"*1\r\n+PING\r\n", "expected '$', got '+'"},
      {"*1\r\n$\r\n", "invalid bulk length"},
      {"*1\r\n$-1\r\n", "invalid bulk length"},
      {"*1\r\n$04\r\nPING\r\n", "invalid bulk length"},
      {"*2\r\n$1\r\na\r\n$1x\r\nab\r\n", "invalid bulk length"},
      {"*1\r\n$536870913\r\n", "invalid bulk length"},
      {"ECHO \"a\r\n", "unbalanced quotes in request"},
      {"ECHO \"a\"b\r\n", "unbalanced quotes in request"},
  };
  for (const auto& [request, error] : cases) {
    for (std::size_t split = 0; split <= request.size(); ++split) {
      EXPECT_EQ(error_of({request.substr(0, split), request.substr(split)}), error) << request;
    }
  }
}

TEST(RequestParserTest, LinesWithoutAnEndAreRefusedPastTheLimit) {
  const std::string digits(RequestParser::kLineBytesMax - 1, '1');
  EXPECT_EQ(error_of({"a", digits}), "no error");
  EXPECT_EQ(error_of({"a", digits, "1"}), "too big inline request");
  EXPECT_EQ(error_of({"*", digits}), "no error");
  EXPECT_EQ(error_of({"*", digits, "1"}), "too big mbulk count string");
  EXPECT_EQ(error_of({"*1\r\n$", digits, "1"}), "too big bulk count string");
}

TEST(RequestParserTest, TheLargestDeclaredSizesOnlyWaitForMore) {
  EXPECT_EQ(parse_pieces({"*2147483647\r\n$536870912\r\nab"}), Requests{});
}

TEST(RequestParserTest, LikeRedisItDoesNotCheckTheBytesThatEndALine) {
  EXPECT_EQ(parse_pieces({"*1\rx$4\rxPINGxx"}), Requests{{"PING"}});
}

TEST(RequestParserTest, ANulByteCutsNeitherARequestNorAnErrorShort) {
  EXPECT_EQ(error_of({"SET k a\0b\r\n"s}), "NUL byte in inline request");
  EXPECT_EQ(error_of({"*1\r\n\0\r\n"s}), "expected '$', got ' '");
}

}  // namespace
}  // namespace spillway::resp
