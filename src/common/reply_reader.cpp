#include "spillway/resp/reply_reader.h"

#include "spillway/error.h"
#include "spillway/text.h"

namespace spillway::resp {
namespace {

// Nothing for RESP2's null.
std::optional<std::size_t> declared_length(std::string_view text) {
  const std::optional<std::int64_t> length = parse_integer(text);
  if (!length || *length < -1) throw ProtocolError("invalid length " + quote(text));
  if (*length == -1) return std::nullopt;
  return static_cast<std::size_t>(*length);
}

std::optional<Token> take_any_token(std::string_view& input) {
  std::size_t line_end = 1;
  while (line_end < input.size() && input[line_end] != '\r') ++line_end;
  std::size_t size = line_end + 2;
  if (size > input.size()) return std::nullopt;

  Token token{.marker = input[0], .text = input.substr(1, line_end - 1)};
  switch (token.marker) {
    case '$':
    case '=':
    case '!': {
      const std::optional<std::size_t> length = declared_length(token.text);
      token.null = !length;
      token.text = input.substr(size, length.value_or(0));
      if (length) size += *length + 2;
      if (size > input.size()) return std::nullopt;
      break;
    }
    case '*':
    case '~':
    case '>':
    case '%': {
      const std::optional<std::size_t> length = declared_length(token.text);
      token.null = !length;
      token.children = length.value_or(0) * (token.marker == '%' ? 2 : 1);
      break;
    }
    case '_':
      token.null = true;
      break;
    case '+':
    case '-':
    case ':':
    case ',':
    case '#':
    case '(':
      break;
    default:
      throw ProtocolError("a reply cannot start with " + quote(input.substr(0, 1)));
  }
  input.remove_prefix(size);
  return token;
}

}  // namespace

std::optional<Token> take_token(std::string_view& input) {
  // Most tokens are an OK, or a whole bulk string whose length can be read in a single pass.
  if (constexpr std::string_view kOk = "+OK\r\n"; input.starts_with(kOk)) {
    const std::string_view text(input.data() + 1, 2);
    input.remove_prefix(kOk.size());
    return Token{.marker = '+', .text = text};
  }
  constexpr std::size_t kDigitsMax = 9;
  if (input.size() > kDigitsMax + 1 && input[0] == '$' && input[1] != '0') {
    std::size_t length = 0;
    std::size_t end = 1;
    for (; end <= kDigitsMax && input[end] >= '0' && input[end] <= '9'; ++end) {
      length = length * 10 + static_cast<std::size_t>(input[end] - '0');
    }
    if (length > 0 && input[end] == '\r' && end + length + 4 <= input.size()) {
      const std::string_view text(input.data() + end + 2, length);
      input.remove_prefix(end + length + 4);
      return Token{.marker = '$', .text = text};
    }
  }
  return take_any_token(input);
}

}  // namespace spillway::resp
