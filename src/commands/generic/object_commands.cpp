#include <fmt/core.h>

#include <cstddef>
#include <string_view>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/help.h"
#include "values/encoding.h"
#include "values/tree.h"

namespace spillway {
namespace {

// Redis embeds a string while it and its key's name fit in a cache line with their headers.
constexpr std::size_t kEmbeddedBytesMax = 41;

template <void (*kDescribe)(CommandContext&, const Key&)>
void inspect(CommandContext& ctx) {
  // A miss here is no `keymiss` event.
  const Key key = ctx.key(2, Lookup::kPeek);
  key.exists() ? kDescribe(ctx, key) : ctx.reply().null();
}

std::string_view string_encoding(const Key& key) {
  if (key.head().spliced || key.chunked()) return "raw";
  if (parse_integer(key.bytes())) return "int";
  return key.name().size() + key.bytes().size() <= kEmbeddedBytesMax ? "embstr" : "raw";
}

void encoding(CommandContext& ctx, const Key& key) {
  if (key.type() == ValueType::kString) return ctx.reply().bulk(string_encoding(key));
  if (key.type() >= ValueType::kBloom) return ctx.reply().bulk("raw");
  KeyBody body(key, key.type());
  ctx.reply().bulk(encoding_name(Tree(body).meta<Encoding>()));
}

bool has_lfu_policy(const Settings& settings) {
  return settings.maxmemory_policy == MemoryPolicy::kAllKeysLfu ||
         settings.maxmemory_policy == MemoryPolicy::kVolatileLfu;
}

[[noreturn]] void refuse_under_policy(std::string_view reason) {
  throw CommandError(
      fmt::format("ERR An LFU maxmemory policy is {} not tracked. Please note that when switching "
                  "between policies at runtime LRU and LFU data will take some time to adjust.",
                  reason));
}

void frequency(CommandContext& ctx, const Key& key) {
  if (!has_lfu_policy(ctx.settings())) refuse_under_policy("not selected, access frequency");
  ctx.reply().integer(key.frequency());
}

void idle_time(CommandContext& ctx, const Key& key) {
  if (has_lfu_policy(ctx.settings())) refuse_under_policy("selected, idle time");
  ctx.reply().integer(key.idle_time().count());
}

void references(CommandContext& ctx, const Key& /*key*/) { ctx.reply().integer(1); }

constexpr CommandSpec kCommands[] = {
    {.name = "object",
     .arity = -2,
     .since = "2.2.3",
     .summary = "Holds the subcommands that describe how a key is kept."},
    {.name = "object|encoding",
     .arity = 3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kKeyspace,
     .keys = {key_at(2, Access::kMetadata)},
     .tips = tips::kVaries,
     .handler = inspect<encoding>,
     .since = "2.2.3",
     .summary = "Names the encoding that Redis would give a key's value.",
     .usage = "<key>"},
    {.name = "object|freq",
     .arity = 3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kKeyspace,
     .keys = {key_at(2, Access::kMetadata)},
     .tips = tips::kVaries,
     .handler = inspect<frequency>,
     .since = "4.0.0",
     .summary = "Tells how often a key is used, on a logarithmic scale. Needs an LFU policy.",
     .usage = "<key>"},
    {.name = "object|idletime",
     .arity = 3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kKeyspace,
     .keys = {key_at(2, Access::kMetadata)},
     .tips = tips::kVaries,
     .handler = inspect<idle_time>,
     .since = "2.2.3",
     .summary = "Tells the seconds since a key was last used or came back from disk.",
     .usage = "<key>"},
    {.name = "object|refcount",
     .arity = 3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kKeyspace,
     .keys = {key_at(2, Access::kMetadata)},
     .tips = tips::kVaries,
     .handler = inspect<references>,
     .since = "2.2.3",
     .summary = "Counts the keys that share a key's value, which is always 1.",
     .usage = "<key>"},
    {.name = "object|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kKeyspace,
     .handler = container_help,
     .since = "6.2.0",
     .summary = "Lists these subcommands."},
};

}  // namespace

std::span<const CommandSpec> object_commands() { return kCommands; }

}  // namespace spillway
