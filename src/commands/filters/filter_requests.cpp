#include "commands/filters/filter_requests.h"

#include <absl/strings/ascii.h>

#include "commands/zset/doubles.h"

namespace spillway::filters {

void refuse_arity(const Arguments& args) {
  throw CommandError(errors::wrong_arity(to_lower(args.bytes(0))));
}

std::size_t find_keyword(const Arguments& args, std::size_t first, std::string_view keyword) {
  while (first < args.size() && !args.is(first, keyword)) ++first;
  return first;
}

char letter_of(std::string_view word, std::size_t index) {
  return index < word.size() ? absl::ascii_tolower(static_cast<unsigned char>(word[index])) : '\0';
}

std::optional<double> parse_share(std::string_view text) {
  const std::optional<double> share = parse_double(text);
  return share && *share > 0 && *share < 1 ? share : std::nullopt;
}

void reply_figure(resp::ReplyWriter& reply, const Figure& figure) {
  figure.value ? reply.count(*figure.value) : reply.null();
}

void reply_named_figure(resp::ReplyWriter& reply, const Figure& figure) {
  reply.status(figure.name);
  reply_figure(reply, figure);
}

void reply_figures(resp::ReplyWriter& reply, std::initializer_list<Figure> figures) {
  reply.map(figures.size());
  for (const Figure& figure : figures) reply_named_figure(reply, figure);
}

}  // namespace spillway::filters
