#include "commands/key_effects.h"

#include "commands/numbers.h"

namespace spillway {
namespace {

// It has just been edited, so it is in memory.
Key edited_key(CommandContext& ctx, std::string_view name) {
  return ctx.unit().find(ctx.session().database, name, Lookup::kPeek);
}

}  // namespace

void delete_key(CommandContext& ctx, const Key& key) {
  if (!key.exists()) return;
  key.edit().erase();
  ctx.log_as({"DEL", key.name()});
  ctx.notify(EventClass::kGeneric, "del", key.name());
}

void change_expiry(CommandContext& ctx, const Key& key, Expiry expiry) {
  if (expiry && ctx.unit().has_passed(*expiry)) return delete_key(ctx, key);
  if (!expiry && !key.expiry()) return;
  ctx.notify(EventClass::kGeneric, expiry ? "expire" : "persist", key.name());
  if (expiry == key.expiry()) {
    // As in Redis, those who watch or track the key are told all the same.
    key.edit();
    return ctx.log_nothing();
  }
  key.set_expiry(expiry);
  if (expiry) {
    ctx.log_as({"PEXPIREAT", key.name(), to_decimal(to_unix_ms(*expiry))});
  } else {
    ctx.log_as({"PERSIST", key.name()});
  }
}

void announce_if_gone(CommandContext& ctx, std::string_view name) {
  if (ctx.unit().wants(EventClass::kGeneric) && !edited_key(ctx, name).exists()) {
    ctx.notify(EventClass::kGeneric, "del", name);
  }
}

void announce_store(CommandContext& ctx, std::string_view name, std::optional<ValueType> before) {
  if (!before) return;
  const Key key = edited_key(ctx, name);
  if (!key.exists()) return ctx.notify(EventClass::kGeneric, "del", name);
  announce_overwrite(ctx.unit(), key, before, key.type());
}

}  // namespace spillway
