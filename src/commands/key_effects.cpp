#include "commands/key_effects.h"

#include "commands/numbers.h"

namespace spillway {

void delete_key(CommandContext& ctx, const Key& key) {
  if (!key.exists()) return;
  key.edit().erase();
  ctx.log_as({"DEL", key.name()});
}

void change_expiry(CommandContext& ctx, const Key& key, Expiry expiry) {
  if (expiry && ctx.unit().has_passed(*expiry)) return delete_key(ctx, key);
  if (expiry == key.expiry()) return;
  key.set_expiry(expiry);
  if (expiry) {
    ctx.log_as({"PEXPIREAT", key.name(), to_decimal(to_unix_ms(*expiry))});
  } else {
    ctx.log_as({"PERSIST", key.name()});
  }
}

}  // namespace spillway
