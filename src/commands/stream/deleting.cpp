#include "commands/stream/deleting.h"

#include "commands/stream/stream_arguments.h"

namespace spillway::streams {
namespace {

// The answer for each ID.
constexpr std::int64_t kNotFound = -1;
constexpr std::int64_t kDeleted = 1;
constexpr std::int64_t kStillWanted = 2;

struct Deletion {
  References references;
  IdWords ids;
};

Deletion parse_deletion(const Arguments& args, std::size_t first) {
  std::optional<References> references;
  IdWords ids;
  parse_options(args, first, [&](OptionParser& option) {
    if (take_references(option, references)) return true;
    if (!option.keyword("ids", 1)) return false;
    const std::int64_t count =
        to_integer(option.take(), {.min = 1}, "ERR Number of IDs must be a positive integer");
    ids = take_id_words(option, count,
                        "ERR The `numids` parameter must match the number of arguments");
    return true;
  });
  if (ids.empty()) throw CommandError("ERR IDS option is required");
  return {references.value_or(References::kKeep), ids};
}

// Changes to pending lists alone have no event.
void announce_if_shorter(CommandContext& ctx, const Stream& stream, std::uint64_t length_before) {
  if (stream.length() == length_before) return ctx.notify_nothing();
  ctx.notify(EventClass::kStream, "xdel", ctx.args().bytes(1));
}

void reply_none_found(resp::ReplyWriter& reply, std::size_t count) {
  reply.array(count);
  for (; count > 0; --count) reply.integer(kNotFound);
}

}  // namespace

void xdel(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(1, Lookup::kWrite);
  if (!stream.exists()) return ctx.reply().integer(0);
  std::size_t deleted = 0;
  for (const Id id : to_ids(ctx.args().words().subspan(2))) deleted += stream.erase(id) ? 1 : 0;
  ctx.reply().count(deleted);
}

void xdelex(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(1, Lookup::kWrite);
  const auto [references, words] = parse_deletion(ctx.args(), 2);
  if (!stream.exists()) return reply_none_found(ctx.reply(), words.size());
  const Ids ids = to_ids(words);
  const std::uint64_t length = stream.length();
  ctx.reply().array(ids.size());
  for (const Id id : ids) {
    if (release_references(stream, id, references)) {
      ctx.reply().integer(stream.erase(id) ? kDeleted : kNotFound);
    } else {
      ctx.reply().integer(kStillWanted);
    }
  }
  announce_if_shorter(ctx, stream, length);
}

void xackdel(CommandContext& ctx) {
  auto stream = ctx.open<Stream>(1, Lookup::kRead);
  const auto [references, words] = parse_deletion(ctx.args(), 3);
  std::optional<Group> group = Group::find(stream, ctx.args().bytes(2));
  if (!group) return reply_none_found(ctx.reply(), words.size());
  const Ids ids = to_ids(words);
  const std::uint64_t length = stream.length();
  ctx.reply().array(ids.size());
  for (const Id id : ids) {
    if (!group->acknowledge(id)) {
      ctx.reply().integer(kNotFound);
    } else if (release_references(stream, id, references)) {
      stream.erase(id);
      ctx.reply().integer(kDeleted);
    } else {
      ctx.reply().integer(kStillWanted);
    }
  }
  announce_if_shorter(ctx, stream, length);
}

}  // namespace spillway::streams
