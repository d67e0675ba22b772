#include "spillway/resp/request_parser.h"

#include <utility>

#include "spillway/error.h"
#include "spillway/text.h"

namespace spillway::resp {
namespace {

constexpr std::int64_t kDistrustedWordsMax = 10;
constexpr std::size_t kDistrustedBulkBytesMax = 16384;

struct HeaderKind {
  char marker;
  const char* too_long;
  const char* invalid;
};
constexpr HeaderKind kCountHeader{'*', "too big mbulk count string", "invalid multibulk length"};
constexpr HeaderKind kBulkHeader{'$', "too big bulk count string", "invalid bulk length"};

// A size of 0 means that the line is not whole yet.
struct Header {
  std::size_t size = 0;
  std::int64_t number = 0;
};

[[gnu::noinline]] Header read_any_header(std::string_view input, const HeaderKind& kind) {
  const std::size_t line_end = input.find('\r');
  if (line_end == std::string_view::npos) {
    if (input.size() > RequestParser::kLineBytesMax) throw ProtocolError(kind.too_long);
    return {};
  }
  if (line_end + 2 > input.size()) return {};
  if (input[0] != kind.marker) {
    const char shown = input[0] == '\0' ? ' ' : input[0];  // A NUL would end the message.
    throw ProtocolError(std::string("expected '$', got '") + shown + "'");
  }
  const std::optional<std::int64_t> number = parse_integer(input.substr(1, line_end - 1));
  if (!number) throw ProtocolError(kind.invalid);
  return {line_end + 2, *number};
}

// Nearly every header is a number from 1 to 999.
inline Header read_header(std::string_view input, const HeaderKind& kind) {
  const auto digit = [&](std::size_t at) { return static_cast<unsigned char>(input[at] - '0'); };
  if (input.size() >= 6 && input[0] == kind.marker && digit(1) >= 1 && digit(1) <= 9) {
    if (input[2] == '\r') return {4, digit(1)};
    if (digit(2) <= 9) {
      const int tens = digit(1) * 10 + digit(2);
      if (input[3] == '\r') return {5, tens};
      if (digit(3) <= 9 && input[4] == '\r') return {6, tens * 10 + digit(3)};
    }
  }
  return read_any_header(input, kind);
}

std::size_t parse_inline(std::string_view input, Words& words) {
  const std::size_t line_end = input.find('\n');
  if (line_end == std::string_view::npos) {
    if (input.size() > RequestParser::kLineBytesMax) throw ProtocolError("too big inline request");
    return 0;
  }
  const std::string_view line = input.substr(0, line_end);
  // Redis never runs such a line: it misses the line's end, and stalls until the line is too big.
  if (line.find('\0') != std::string_view::npos) throw ProtocolError("NUL byte in inline request");
  std::optional<std::vector<std::string>> split = split_words(line);
  if (!split) throw ProtocolError("unbalanced quotes in request");
  const std::vector<std::string>& kept = words.unquoted.emplace_front(std::move(*split));
  words.views.insert(words.views.end(), kept.begin(), kept.end());
  return line_end + 1;
}

}  // namespace

template <typename OnWord>
bool RequestParser::read_words(std::string_view input, Progress& progress, OnWord on_word) const {
  for (; progress.words_left > 0; --progress.words_left) {
    const std::string_view rest(input.data() + progress.offset, input.size() - progress.offset);
    const Header header = read_header(rest, kBulkHeader);
    if (header.size == 0) return false;
    // A negative length turns into one above any limit.
    const auto length = static_cast<std::size_t>(header.number);
    if (length > bulk_bytes_max_) throw ProtocolError(kBulkHeader.invalid);
    if (distrusted_ && length > kDistrustedBulkBytesMax)
      throw ProtocolError("unauthenticated bulk length");
    if (rest.size() - header.size < length + 2) return false;
    on_word(rest.data() + header.size, length);
    progress.offset += header.size + length + 2;
  }
  return true;
}

std::size_t RequestParser::parse(std::string_view input, Words& words) {
  if (input.empty()) return 0;
  if (input[0] != kCountHeader.marker) return parse_inline(input, words);
  if (unfinished_.words_left > 0 &&
      !read_words(input, unfinished_, [](const char*, std::size_t) {})) {
    return 0;
  }

  const Header header = read_header(input, kCountHeader);
  if (header.number > kWordsMax) throw ProtocolError(kCountHeader.invalid);
  if (distrusted_ && header.number > kDistrustedWordsMax)
    throw ProtocolError("unauthenticated multibulk length");
  const std::size_t words_before = words.views.size();
  Progress progress{.offset = header.size, .words_left = header.number};
  if (read_words(input, progress, [&](const char* bytes, std::size_t length) {
        words.views.emplace_back(bytes, length);
      })) {
    return progress.offset;
  }
  words.views.resize(words_before);
  unfinished_ = progress;
  return 0;
}

}  // namespace spillway::resp
