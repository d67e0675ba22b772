#include "commands/filters/filter_requests.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "commands/activity/memory_figures.h"
#include "commands/server_control.h"
#include "commands/zset/doubles.h"
#include "values/filters/filter.h"

namespace spillway::filters {

void check_room(CommandContext& ctx, std::uint64_t cells, double array_bytes) {
  const double bytes = std::min(static_cast<double>(cells * kFilterPages.leaf_bytes), array_bytes);
  const double excess = bytes - static_cast<double>(ctx.settings().client_query_buffer_bytes);
  if (excess > 0 && !ctx.unit().replaying() &&
      excess > static_cast<double>(ctx.server().measure_memory(ctx.unit()).limit_bytes)) {
    throw CommandError(
        "ERR so many items may change more than maxmemory holds: send fewer at once");
  }
}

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
