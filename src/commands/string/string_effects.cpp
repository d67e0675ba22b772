#include "commands/string/string_effects.h"

#include "commands/key_effects.h"
#include "commands/numbers.h"

namespace spillway {
namespace {

bool deletes(CommandContext& ctx, ExpiryChange change) {
  return change.expiry && ctx.unit().has_passed(*change.expiry);
}

void log_set(CommandContext& ctx, std::string_view name, std::string_view bytes,
             ExpiryChange change) {
  if (change.keep) {
    ctx.log_as({"SET", name, bytes, "KEEPTTL"});
  } else if (change.expiry) {
    ctx.log_as({"SET", name, bytes, "PXAT", to_decimal(to_unix_ms(*change.expiry))});
  } else {
    ctx.log_as({"SET", name, bytes});
  }
}

}  // namespace

void overwrite_with_chunks(CommandContext& ctx, std::string_view name, std::string_view bytes,
                           Expiry expiry) {
  Drafted<String> string(ctx.unit());
  string.create(bytes.size());
  string.fill(0, bytes);
  string.draft().overwrite(ctx.session().database, name, expiry);
}

void store_string(CommandContext& ctx, const Key& key, std::string_view bytes,
                  ExpiryChange change) {
  if (deletes(ctx, change)) return delete_key(ctx, key);
  assign_string(ctx, key, bytes, change.keep ? key.expiry() : change.expiry);
  log_set(ctx, key.name(), bytes, change);
}

void overwrite_string(CommandContext& ctx, std::size_t index, std::string_view bytes,
                      ExpiryChange change) {
  if (change.keep || deletes(ctx, change)) {
    return store_string(ctx, ctx.key(index, Lookup::kWrite), bytes, change);
  }
  assign_string_blindly(ctx, index, bytes, change.expiry);
  log_set(ctx, ctx.args().bytes(index), bytes, change);
}

}  // namespace spillway
