#include "support/reply.h"

#include <stdexcept>

#include "spillway/resp/encoding.h"
#include "spillway/resp/reply_reader.h"
#include "spillway/text.h"

namespace spillway {

Reply Reply::bulks(const std::vector<std::string>& items) {
  Reply reply{'*'};
  for (const std::string& item : items) reply.elements.push_back(bulk(item));
  return reply;
}

std::optional<Reply> Reply::take(std::string_view& input) {
  std::string_view rest = input;
  const std::optional<resp::Token> token = resp::take_token(rest);
  if (!token) return std::nullopt;
  Reply reply{.marker = token->marker, .is_null = token->null};
  const bool aggregate = std::string_view("*~>%").find(token->marker) != std::string_view::npos;
  if (!aggregate && !token->null) reply.text = token->text;
  while (reply.elements.size() < token->children) {
    std::optional<Reply> element = take(rest);
    if (!element) return std::nullopt;
    reply.elements.push_back(std::move(*element));
  }
  input = rest;
  return reply;
}

std::vector<std::string> Reply::texts() const {
  std::vector<std::string> all;
  all.reserve(elements.size());
  for (const Reply& element : elements) all.push_back(element.text);
  return all;
}

std::string Reply::field(std::string_view name) const {
  const std::string label = "\n" + std::string(name) + ":";
  const std::size_t at = text.find(label);
  if (at == std::string::npos) throw std::runtime_error("INFO has no field " + std::string(name));
  const std::size_t start = at + label.size();
  return text.substr(start, text.find('\r', start) - start);
}

std::ostream& operator<<(std::ostream& out, const Reply& reply) {
  constexpr std::size_t kShownBytes = 400;
  out << reply.marker;
  if (reply.is_null) return out << "null";
  if (reply.elements.empty()) {
    out << quote(std::string_view(reply.text).substr(0, kShownBytes));
    return reply.text.size() > kShownBytes ? out << "... (" << reply.text.size() << " bytes)" : out;
  }
  out << "[ ";
  for (const Reply& element : reply.elements) out << element << ' ';
  return out << ']';
}

std::vector<std::string> words_of(std::string_view line) { return split_words(line).value(); }

std::string encode_request(const std::vector<std::string>& words) {
  ByteBuffer bytes;
  resp::append_command(bytes, std::vector<std::string_view>(words.begin(), words.end()));
  return std::string(bytes.view());
}

}  // namespace spillway
