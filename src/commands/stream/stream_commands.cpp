#include <absl/container/inlined_vector.h>

#include "commands/families.h"
#include "commands/stream/add_options.h"
#include "commands/stream/deleting.h"
#include "commands/stream/stream_arguments.h"
#include "commands/stream/tokens.h"
#include "values/stream/idempotence.h"

namespace spillway::streams {
namespace {

// Redis could not load a larger one.
constexpr std::size_t kEntryBytesMax = 1024 * kMiB;

Id choose_id(const AddOptions& options, Id last, UnixMillis now) {
  const std::optional<Id> next = last.successor();
  if (!next) {
    throw CommandError(
        "ERR The stream has exhausted the last possible ID, unable to add more items");
  }
  if (!options.id) return std::max(*next, Id{static_cast<std::uint64_t>(to_unix_ms(now)), 0});
  const Id id = options.picks_sequence && options.id->ms == next->ms ? *next : *options.id;
  if (id <= last) {
    throw CommandError(
        "ERR The ID specified in XADD is equal or smaller than the target stream top item");
  }
  return id;
}

void check_size(FieldWords fields) {
  std::size_t bytes = 0;
  for (const std::string_view word : fields) bytes += word.size();
  if (bytes > kEntryBytesMax) throw CommandError("ERR Elements are too large to be stored");
}

// Logs XTRIM, or XADD with `id` and `fields`. Where nodes end depends on the settings, so it says
// exactly what was trimmed.
void log_effect(CommandContext& ctx, std::string_view command, const Trimmed& trimmed,
                std::string_view id = {}, FieldWords fields = {}) {
  absl::InlinedVector<std::string_view, 32> words = {command, ctx.args().bytes(1)};
  std::optional<IdText> least;
  std::optional<Decimal> length;
  if (trimmed.entries > 0) {
    if (const Id* threshold = std::get_if<Id>(&trimmed.exact_threshold)) {
      words.emplace_back("MINID");
      words.emplace_back(least.emplace(*threshold));
    } else {
      words.emplace_back("MAXLEN");
      words.emplace_back(length.emplace(std::get<std::uint64_t>(trimmed.exact_threshold)));
    }
    if (trimmed.references != References::kKeep) {
      words.emplace_back(trimmed.references == References::kDelete ? "DELREF" : "ACKED");
    }
  }
  if (!id.empty()) words.push_back(id);
  words.insert(words.end(), fields.begin(), fields.end());
  ctx.log_as(words);
}

// Answers a retry with the ID of its first try.
bool reply_if_duplicate(CommandContext& ctx, Stream& stream, const AddOptions& options) {
  if (options.producer.empty() || options.id) return false;
  const std::optional<Id> known =
      Tokens(stream, ctx.unit().now()).find(options.producer, options.token);
  // Redis logs retries, and only those, with their "*".
  if (!known && !ctx.unit().replaying()) return false;
  stream.change_state([](State& state) { ++state.duplicates; });
  ctx.log_nothing();
  ctx.notify_nothing();
  ctx.reply().bulk(IdText(known.value_or(kZeroId)));
  return true;
}

void xadd(CommandContext& ctx) {
  AddOptions options = parse_xadd(ctx);
  auto stream = ctx.open<Stream>(1, Lookup::kWrite);
  if (!stream.exists() && options.only_if_exists) return ctx.reply().null();
  std::array<char, 16> content{};
  if (!options.producer.empty() && options.token.empty()) {
    content = content_token(options.fields);
    options.token = {content.data(), content.size()};
  }
  if (stream.exists() && reply_if_duplicate(ctx, stream, options)) return;
  const Id id = choose_id(options, stream.state().last_id, ctx.unit().now());
  check_size(options.fields);

  const Settings& settings = ctx.settings();
  if (!stream.exists()) stream.create(default_token_limits(settings));
  stream.append(id, options.fields,
                {settings.stream_node_max_entries, settings.stream_node_max_bytes});
  const Trimmed trimmed = options.trim ? trim(stream, *options.trim) : Trimmed();
  const IdText text(id);
  if (options.producer.empty()) {
    log_effect(ctx, "XADD", trimmed, text, options.fields);
  } else {
    // Apart from the XADD, which replay must not take for a retry, and while the entry is there.
    log_effect(ctx, "XADD", {}, text, options.fields);
    record_token(ctx, stream, options.producer, options.token, id);
    if (trimmed.entries > 0) log_effect(ctx, "XTRIM", trimmed);
  }
  ctx.notify(EventClass::kStream, "xadd", ctx.args().bytes(1));
  if (trimmed.entries > 0) ctx.notify(EventClass::kStream, "xtrim", ctx.args().bytes(1));
  ctx.reply().bulk(text);
}

void xtrim(CommandContext& ctx) {
  const Trim request = parse_xtrim(ctx);
  auto stream = ctx.open<Stream>(1, Lookup::kWrite);
  const Trimmed trimmed = trim(stream, request);
  if (trimmed.entries > 0) log_effect(ctx, "XTRIM", trimmed);
  ctx.reply().count(trimmed.entries);
}

[[noreturn]] void refuse_smaller(std::string_view what, std::string_view than) {
  throw CommandError("ERR The " + std::string(what) + " specified in XSETID is smaller than " +
                     std::string(than));
}

void xsetid(CommandContext& ctx) {
  const Id id = to_id(ctx.args().bytes(2));
  std::optional<std::int64_t> added;
  Id max_deleted;
  parse_options(ctx.args(), 3, [&](OptionParser& option) {
    if (option.integer("entriesadded", added)) {
      if (*added < 0) throw CommandError("ERR entries_added must be positive");
      return true;
    }
    if (!option.keyword("maxdeletedid", 1)) return false;
    max_deleted = to_id(option.take());
    if (id < max_deleted) refuse_smaller("ID", "the provided max_deleted_entry_id");
    return true;
  });
  auto stream = ctx.open<Stream>(1, Lookup::kWrite);
  if (!stream.exists()) throw CommandError(errors::kNoSuchKey);
  if (id < stream.state().max_deleted_id) refuse_smaller("ID", "current max_deleted_entry_id");
  if (id < stream.top_id()) refuse_smaller("ID", "the target stream top item");
  if (added && static_cast<std::uint64_t>(*added) < stream.length()) {
    refuse_smaller("entries_added", "the target stream length");
  }

  stream.change_state([&](State& state) {
    state.last_id = id;
    if (added) state.entries_added = static_cast<std::uint64_t>(*added);
    if (max_deleted != kZeroId) state.max_deleted_id = max_deleted;
  });
  ctx.reply().ok();
}

constexpr CommandSpec kCommands[] = {
    {.name = "xadd",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kUpdate)},
     .tips = tips::kVaries,
     .handler = xadd,
     .since = "5.0.0",
     .summary = "Appends an entry to a stream, and may trim it.",
     .usage = "<key> [NOMKSTREAM] [KEEPREF | DELREF | ACKED] [IDMPAUTO <pid> | IDMP <pid> <iid>] "
              "[<MAXLEN | MINID> [= | ~] <threshold> [LIMIT <count>]] <* | <id>> <field> <value> "
              "[<field> <value> ...]"},
    {.name = "xtrim",
     .arity = -4,
     .flags = Flag::kWrite,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kDelete)},
     .tips = tips::kVaries,
     .handler = xtrim,
     .since = "5.0.0",
     .summary = "Removes a stream's oldest entries.",
     .usage =
         "<key> <MAXLEN | MINID> [= | ~] <threshold> [LIMIT <count>] [KEEPREF | DELREF | ACKED]"},
    {.name = "xdel",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kDelete)},
     .handler = xdel,
     .since = "5.0.0",
     .summary = "Deletes entries from a stream.",
     .usage = "<key> <id> [<id> ...]"},
    {.name = "xdelex",
     .arity = -5,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kDelete)},
     .handler = xdelex,
     .since = "8.2.0",
     .summary = "Deletes entries, with a choice about the groups that want them.",
     .usage = "<key> [KEEPREF | DELREF | ACKED] IDS <numids> <id> [<id> ...]"},
    {.name = "xsetid",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kUpdate)},
     .audience = Audience::kBlockedClients,
     .handler = xsetid,
     .since = "5.0.0",
     .summary = "Sets a stream's last ID and its counters.",
     .usage = "<key> <last-id> [ENTRIESADDED <entries-added>] [MAXDELETEDID <max-deleted-id>]"},
    {.name = "xcfgset",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = xcfgset,
     .since = "8.6.0",
     .summary = "Sets how long, and how many, idempotent IDs are kept.",
     .usage = "<key> [IDMP-DURATION <idmp-duration>] [IDMP-MAXSIZE <idmp-maxsize>]"},
    {.name = "xidmprecord",
     .arity = 5,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kStream,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = xidmprecord,
     .since = "8.6.2",
     .summary = "Ties an idempotent ID to an existing entry.",
     .usage = "<key> <pid> <iid> <stream-id>"},
};

}  // namespace
}  // namespace spillway::streams

namespace spillway {

std::span<const CommandSpec> stream_commands() { return streams::kCommands; }

}  // namespace spillway
