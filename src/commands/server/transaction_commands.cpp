#include <cstddef>
#include <utility>

#include "commands/command_context.h"
#include "commands/dispatcher.h"
#include "commands/families.h"

namespace spillway {
namespace {

void multi(CommandContext& ctx) {
  if (ctx.session().transaction) throw CommandError("ERR MULTI calls can not be nested");
  ctx.session().transaction.emplace();
  ctx.reply().ok();
}

void discard(CommandContext& ctx) {
  if (!ctx.session().transaction) throw CommandError("ERR DISCARD without MULTI");
  ctx.session().end_transaction();
  ctx.reply().ok();
}

void exec(CommandContext& ctx) {
  Session& session = ctx.session();
  if (!session.transaction) throw CommandError("ERR EXEC without MULTI");
  const Transaction transaction = std::move(*session.transaction);
  const bool changed = session.watched.changed(ctx.unit().now());
  session.end_transaction();
  if (transaction.spoiled) {
    throw CommandError("EXECABORT Transaction discarded because of previous errors.");
  }
  if (changed) {
    ctx.unit().depend_on_everything();
    return ctx.reply().null_array();
  }

  ctx.unit().allow_retry(false);
  ctx.log_nothing();
  ctx.notify_nothing();
  ctx.reply().array(transaction.size());
  transaction.for_each([&](const CommandSpec& spec, const Arguments& args) {
    CommandContext nested = ctx.nested(args, ctx.reply(), Origin::kTransaction);
    if (const auto error = dispatch_nested(spec, nested)) {
      ctx.reply().error(*error);
      if (session.role == Role::kPrimary) ctx.note_failure();
    }
  });
}

void watch(CommandContext& ctx) {
  Session& session = ctx.session();
  if (session.transaction) throw CommandError("ERR WATCH inside MULTI is not allowed");
  for (std::size_t index = 1; index < ctx.args().size(); ++index) {
    const Key key = ctx.key(index, Lookup::kPeek);
    session.watched.add(ctx.unit().watches(), session.database, key.name(), key.expiry());
    ctx.unit().release_keys();
  }
  ctx.reply().ok();
}

void unwatch(CommandContext& ctx) {
  ctx.session().watched.clear();
  ctx.reply().ok();
}

constexpr Flag kAnyTime = Flag::kNoScript | Flag::kLoading | Flag::kStale;
constexpr Flag kQuick = kAnyTime | Flag::kFast | Flag::kAllowBusy;

constexpr CommandSpec kCommands[] = {
    {.name = "multi",
     .arity = 1,
     .flags = kQuick | Flag::kNotQueued,
     .acl = Acl::kTransaction,
     .handler = multi,
     .since = "1.2.0",
     .summary = "Starts to queue commands, for EXEC to run as one."},
    {.name = "exec",
     .arity = 1,
     .flags = kAnyTime | Flag::kSkipSlowlog | Flag::kNotQueued,
     .acl = Acl::kTransaction,
     .handler = exec,
     .since = "1.2.0",
     .summary = "Runs the queued commands as one, unless a watched key has changed."},
    {.name = "discard",
     .arity = 1,
     .flags = kQuick | Flag::kNotQueued,
     .acl = Acl::kTransaction,
     .handler = discard,
     .since = "2.0.0",
     .summary = "Drops the queued commands, and forgets the watched keys."},
    {.name = "watch",
     .arity = -2,
     .flags = kQuick | Flag::kNotQueued,
     .acl = Acl::kTransaction,
     .keys = {key_range(1, -1, Access::kMetadata)},
     .handler = watch,
     .since = "2.2.0",
     .summary = "Makes the next EXEC run nothing if one of these keys changes first.",
     .usage = "<key> [<key> ...]"},
    {.name = "unwatch",
     .arity = 1,
     .flags = kQuick,
     .acl = Acl::kTransaction,
     .handler = unwatch,
     .since = "2.2.0",
     .summary = "Forgets the watched keys."},
};

}  // namespace

std::span<const CommandSpec> transaction_commands() { return kCommands; }

}  // namespace spillway
