// Commands that find, delete, rename and copy keys of any type.

#include <cstddef>
#include <cstdint>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/key_effects.h"
#include "commands/option_parser.h"
#include "values/tree.h"

namespace spillway {
namespace {

constexpr const char* kSameKey = "ERR source and destination objects are the same";

// Calls `visit(key)` for each argument that names an existing key, and replies with their number.
template <typename Visit>
void count_existing(CommandContext& ctx, Lookup lookup, Visit visit) {
  std::size_t count = 0;
  for (std::size_t index = 1; index < ctx.args().size(); ++index) {
    if (const Key key = ctx.key(index, lookup); key.exists()) {
      visit(key);
      ++count;
    }
    ctx.unit().release_keys();
  }
  ctx.reply().count(count);
}

void del(CommandContext& ctx) {
  count_existing(ctx, Lookup::kWrite, [&](const Key& key) {
    key.edit().erase();
    ctx.notify(EventClass::kGeneric, "del", key.name());
  });
}

void exists(CommandContext& ctx) {
  count_existing(ctx, Lookup::kInspect, [](const Key& /*key*/) {});
}

void touch(CommandContext& ctx) {
  count_existing(ctx, Lookup::kRead, [](const Key& /*key*/) {});
}

void type(CommandContext& ctx) {
  const Key key = ctx.key(1, Lookup::kInspect);
  ctx.reply().status(key.exists() ? type_name(key.type()) : "none");
}

// The events of a value that goes from one key to another.
class Arrival {
 public:
  // Before the edits.
  Arrival(const Key& source, const Key& target)
      : source_(source), target_(target), type_(source.type()), replaced_(type_held(target)) {}

  // After them. A copy has no event `from`.
  void announce(CommandContext& ctx, std::string_view from, std::string_view to) const {
    Unit& unit = ctx.unit();
    if (!unit.wants(kAnyEvent)) return;
    // Redis deletes the old value first, so to it the key is new.
    if (replaced_) unit.notify({EventClass::kNew, "new", target_.database(), target_.name()});
    if (!from.empty()) ctx.notify(EventClass::kGeneric, from, source_.name());
    unit.notify({EventClass::kGeneric, to, target_.database(), target_.name()});
    announce_overwrite(unit, target_, replaced_, type_);
    ctx.notify_nothing();
  }

 private:
  const Key& source_;
  const Key& target_;
  ValueType type_;
  std::optional<ValueType> replaced_;
};

void transfer(CommandContext& ctx, const Key& source, const Key& target) {
  const Arrival arrival(source, target);
  target.edit().assign(source.head());
  source.edit().vacate();
  const bool moves = source.database() != target.database();
  arrival.announce(ctx, moves ? "move_from" : "rename_from", moves ? "move_to" : "rename_to");
}

Key existing_source(CommandContext& ctx) {
  const Key source = ctx.key(1, Lookup::kWrite);
  if (!source.exists()) throw CommandError(errors::kNoSuchKey);
  return source;
}

void rename_key(CommandContext& ctx) {
  const Key source = existing_source(ctx);
  if (source.name() != ctx.args().bytes(2)) transfer(ctx, source, ctx.key(2, Lookup::kWrite));
  ctx.reply().ok();
}

void transfer_unless_taken(CommandContext& ctx, const Key& source, const Key& target) {
  if (target.exists()) return ctx.reply().integer(0);
  transfer(ctx, source, target);
  ctx.reply().integer(1);
}

void renamenx(CommandContext& ctx) {
  const Key source = existing_source(ctx);
  transfer_unless_taken(ctx, source, ctx.key(2, Lookup::kWrite));
}

void move_key(CommandContext& ctx) {
  const std::uint32_t database = ctx.database(ctx.args().integer(2, kInt32Range));
  if (database == ctx.session().database) throw CommandError(kSameKey);
  const Key source = ctx.key(1, Lookup::kWrite);
  if (!source.exists()) return ctx.reply().integer(0);
  transfer_unless_taken(ctx, source, ctx.unit().find(database, source.name(), Lookup::kWrite));
}

void duplicate(CommandContext& ctx, const Key& source, const Key& target) {
  const Head head = source.head();
  if (!head.pages) return target.edit().assign(head);
  KeyBody original(source, head.type);
  Draft copy(ctx.unit(), head.type);
  Tree(original).copy_to(copy);
  copy.set_part_expiry(head.part_expiry);
  copy.set_string_form(head.spliced, head.chunked);
  copy.store_in(target, head.expiry);
}

void copy_key(CommandContext& ctx) {
  std::uint32_t database = ctx.session().database;
  bool replace = false;
  parse_options(ctx.args(), 3, [&](OptionParser& option) {
    if (!option.keyword("db", 1)) return option.flag("replace", replace);
    database = ctx.database(to_integer(option.take(), kInt32Range));
    return true;
  });
  const std::string_view target_name = ctx.args().bytes(2);
  if (database == ctx.session().database && ctx.args().bytes(1) == target_name) {
    throw CommandError(kSameKey);
  }
  const Key source = ctx.key(1, Lookup::kRead);
  if (!source.exists()) return ctx.reply().integer(0);
  const Key target = ctx.unit().find(database, target_name, Lookup::kWrite);
  if (target.exists() && !replace) return ctx.reply().integer(0);
  const Arrival arrival(source, target);
  duplicate(ctx, source, target);
  arrival.announce(ctx, {}, "copy_to");
  ctx.reply().integer(1);
}

constexpr CommandSpec kCommands[] = {
    {.name = "del",
     .arity = -2,
     .flags = Flag::kWrite,
     .acl = Acl::kKeyspace,
     .keys = {key_range(1, -1, Access::kBlind | Access::kDelete)},
     .tips = tips::kSplitAndSum,
     .handler = del,
     .since = "1.0.0",
     .summary = "Deletes keys, and counts those that existed.",
     .usage = "<key> [<key> ...]"},
    {.name = "unlink",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_range(1, -1, Access::kBlind | Access::kDelete)},
     .tips = tips::kSplitAndSum,
     .handler = del,
     .since = "4.0.0",
     .summary = "The same as DEL: both reclaim disk space in the background.",
     .usage = "<key> [<key> ...]"},
    {.name = "exists",
     .arity = -2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_range(1, -1, Access::kMetadata)},
     .tips = tips::kSplitAndSum,
     .handler = exists,
     .since = "1.0.0",
     .summary = "Counts how many of the named keys exist.",
     .usage = "<key> [<key> ...]"},
    {.name = "touch",
     .arity = -2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_range(1, -1, Access::kMetadata)},
     .tips = tips::kSplitAndSum,
     .handler = touch,
     .since = "3.2.1",
     .summary = "Marks keys as just used, and counts those that exist.",
     .usage = "<key> [<key> ...]"},
    {.name = "type",
     .arity = 2,
     .flags = Flag::kReadOnly | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kMetadata)},
     .handler = type,
     .since = "1.0.0",
     .summary = "Names the type of a key's value.",
     .usage = "<key>"},
    {.name = "rename",
     .arity = 3,
     .flags = Flag::kWrite,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kRead | Access::kDelete),
              key_at(2, Access::kBlind | Access::kUpdate)},
     .handler = rename_key,
     .since = "1.0.0",
     .summary = "Gives a key another name, replacing any key of that name.",
     .usage = "<key> <newkey>"},
    {.name = "renamenx",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kRead | Access::kDelete),
              key_at(2, Access::kBlind | Access::kInsert)},
     .handler = renamenx,
     .since = "1.0.0",
     .summary = "Gives a key another name, unless that name is taken.",
     .usage = "<key> <newkey>"},
    {.name = "move",
     .arity = 3,
     .flags = Flag::kWrite | Flag::kFast,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kRead | Access::kUpdate)},
     .handler = move_key,
     .since = "1.0.0",
     .summary = "Puts a key in another database, unless its name is taken there.",
     .usage = "<key> <db>"},
    {.name = "copy",
     .arity = -3,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kRead), key_at(2, Access::kBlind | Access::kUpdate)},
     .handler = copy_key,
     .since = "6.2.0",
     .summary = "Duplicates a key and its expiry, in the same database or another.",
     .usage = "<source> <destination> [DB <destination-db>] [REPLACE]"},
};

}  // namespace

std::span<const CommandSpec> key_commands() { return kCommands; }

}  // namespace spillway
