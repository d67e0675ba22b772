// Commands that read a string, or change part of one.

#include <cstdint>
#include <string_view>

#include "commands/command_context.h"
#include "commands/expiry_options.h"
#include "commands/families.h"
#include "commands/key_effects.h"
#include "commands/option_parser.h"
#include "commands/string/comparison.h"
#include "commands/string/string_access.h"
#include "commands/string/string_effects.h"
#include "commands/string/string_reply.h"
#include "values/string/string_value.h"

namespace spillway {
namespace {

void get(CommandContext& ctx) { reply_with_string(ctx); }

void getdel(CommandContext& ctx) { delete_key(ctx, reply_with_string(ctx)); }

void getex(CommandContext& ctx) {
  Choice<ExpiryOption> expiry;
  parse_options(ctx.args(), 2, [&](OptionParser& option) {
    return option.choice(kTimeOptions, expiry) || option.choice(kPersistOption, expiry);
  });
  const Key key = reply_with_string(ctx);
  if (!key.exists()) return;
  const ExpiryChange change = to_expiry_change(ctx, expiry, kKeepExpiry);
  if (!change.keep) change_expiry(ctx, key, change.expiry);
}

void mget(CommandContext& ctx) {
  ctx.reply().array(ctx.args().size() - 1);
  for (std::size_t index = 1; index < ctx.args().size(); ++index) {
    const Key key = ctx.key(index, Lookup::kRead);
    if (key.exists() && key.head().type == ValueType::kString) {
      reply_with_value(ctx.reply(), key);
    } else {
      ctx.reply().null();
    }
    ctx.unit().release_keys();
  }
}

void string_length(CommandContext& ctx) {
  ctx.reply().count(string_size(ctx.key(1, ValueType::kString, Lookup::kRead)));
}

void getrange(CommandContext& ctx) {
  const std::int64_t first = ctx.args().integer(2);
  const std::int64_t last = ctx.args().integer(3);
  const Key key = ctx.key(1, ValueType::kString, Lookup::kRead);
  reply_with_range(ctx.reply(), key, select_offsets(first, last, string_size(key)));
}

void splice(CommandContext& ctx, String& string, std::size_t offset, std::string_view bytes) {
  if (offset + bytes.size() > ctx.settings().proto_max_bulk_bytes && !ctx.unit().replaying()) {
    throw CommandError("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
  }
  string.write(offset, bytes);
  ctx.reply().count(string.size());
}

void append(CommandContext& ctx) {
  const std::string_view bytes = ctx.args().bytes(2);
  auto string = ctx.open<String>(1, Lookup::kWrite);
  if (string.exists()) return splice(ctx, string, string.size(), bytes);
  assign_string(ctx, string.key(), bytes);
  ctx.reply().count(bytes.size());
}

void setrange(CommandContext& ctx) {
  const std::int64_t offset = ctx.args().integer(2);
  if (offset < 0) throw CommandError("ERR offset is out of range");
  const std::string_view bytes = ctx.args().bytes(3);
  auto string = ctx.open<String>(1, Lookup::kWrite);
  if (bytes.empty()) return ctx.reply().count(string.size());
  splice(ctx, string, static_cast<std::size_t>(offset), bytes);
}

void digest(CommandContext& ctx) {
  const Key key = ctx.key(1, ValueType::kString, Lookup::kRead);
  key.exists() ? ctx.reply().bulk(digest_of(key)) : ctx.reply().null();
}

void delex(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() != 2 && args.size() != 4) throw CommandError(errors::wrong_arity("delex"));
  const Key key = ctx.key(1, args.size() > 2 ? Lookup::kRead : Lookup::kWrite);
  if (!key.exists()) return ctx.reply().integer(0);

  Choice<Comparison> comparison;
  parse_options(args, 2, [&](OptionParser& option) {
    if (key.head().type != ValueType::kString) {
      throw CommandError("ERR Key should be of string type if conditions are specified");
    }
    if (option.choice(kComparisons, comparison)) return true;
    throw CommandError("ERR Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
  });
  if (!satisfies(key, comparison)) return ctx.reply().integer(0);
  delete_key(ctx, key);
  ctx.reply().integer(1);
}

Access delex_access(const Arguments& args) {
  return mentions_comparison(args, 2) ? Access::kDelete : Access::kBlind | Access::kDelete;
}

constexpr CommandSpec kCommands[] = {
    {.name = "get",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead)},
     .handler = get,
     .since = "1.0.0",
     .summary = "Reads a string.",
     .usage = "<key>"},
    {.name = "getdel",
     .arity = 2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead | Access::kDelete)},
     .handler = getdel,
     .since = "6.2.0",
     .summary = "Reads a string, then deletes its key.",
     .usage = "<key>"},
    {.name = "getex",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .handler = getex,
     .since = "6.2.0",
     .summary = "Reads a string, and can change when it expires.",
     .usage = "<key> [EX <seconds> | PX <milliseconds> | EXAT <unix-time-seconds> | PXAT "
              "<unix-time-milliseconds> | PERSIST]"},
    {.name = "mget",
     .arity = -2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_range(1, -1, Access::kRead)},
     .tips = "request_policy:multi_shard",
     .handler = mget,
     .since = "1.0.0",
     .summary = "Reads several strings at one instant.",
     .usage = "<key> [<key> ...]"},
    {.name = "strlen",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = string_length,
     .since = "2.2.0",
     .summary = "Counts the bytes of a string.",
     .usage = "<key>"},
    {.name = "getrange",
     .arity = 4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead)},
     .handler = getrange,
     .since = "2.4.0",
     .summary = "Reads the bytes of a string between two offsets.",
     .usage = "<key> <start> <end>"},
    {.name = "substr",
     .arity = 4,
     .flags = Flag::kReadOnly,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead)},
     .handler = getrange,
     .since = "1.0.0",
     .summary = "An older name for GETRANGE.",
     .usage = "<key> <start> <end>"},
    {.name = "append",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kDenyOom | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kInsert)},
     .handler = append,
     .since = "2.0.0",
     .summary = "Adds bytes to the end of a string, which may be new.",
     .usage = "<key> <value>"},
    {.name = "setrange",
     .arity = 4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kUpdate)},
     .handler = setrange,
     .since = "2.2.0",
     .summary = "Writes bytes into a string at an offset, padding it with zeros.",
     .usage = "<key> <offset> <value>"},
    {.name = "digest",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kRead)},
     .handler = digest,
     .since = "8.4.0",
     .summary = "Hashes a string with XXH3, for IFDEQ and IFDNE.",
     .usage = "<key>"},
    {.name = "delex",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kString,
     .keys = {key_at(1, Access::kDelete, delex_access)},
     .handler = delex,
     .since = "8.4.0",
     .summary = "Deletes a key if its value or digest passes a comparison.",
     .usage = "<key> [IFEQ <ifeq-value> | IFNE <ifne-value> | IFDEQ <ifdeq-digest> | IFDNE "
              "<ifdne-digest>]"},
};

}  // namespace

std::span<const CommandSpec> string_commands() { return kCommands; }

}  // namespace spillway
