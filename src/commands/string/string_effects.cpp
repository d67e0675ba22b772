#include "commands/string/string_effects.h"

#include "commands/key_effects.h"
#include "commands/numbers.h"

namespace spillway {
namespace {

void fill(String& string, std::string_view bytes) {
  string.create(bytes.size());
  string.fill(0, bytes);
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

void assign_chunks(CommandContext& ctx, const Key& key, std::string_view bytes, Expiry expiry) {
  Drafted<String> string(ctx.unit());
  fill(string, bytes);
  string.draft().store_in(key, expiry);
}

void overwrite_with_chunks(CommandContext& ctx, std::string_view name, std::string_view bytes,
                           Expiry expiry) {
  Drafted<String> string(ctx.unit());
  fill(string, bytes);
  string.draft().overwrite(ctx.session().database, name, expiry);
}

void store_string(CommandContext& ctx, const Key& key, std::string_view bytes,
                  ExpiryChange change) {
  if (deletes(ctx, change)) return delete_key(ctx, key);
  assign_string(ctx, key, bytes, change.keep ? key.expiry() : change.expiry);
  log_set(ctx, key.name(), bytes, change);
}

void replace_with_string(CommandContext& ctx, const Key& key, std::string_view bytes,
                         ExpiryChange change) {
  const std::optional<ValueType> before = deletes(ctx, change) ? std::nullopt : type_held(key);
  store_string(ctx, key, bytes, change);
  announce_overwrite(ctx.unit(), key, before, ValueType::kString);
}

void overwrite_string(CommandContext& ctx, std::size_t index, std::string_view bytes,
                      ExpiryChange change) {
  if (change.keep || deletes(ctx, change)) {
    return replace_with_string(ctx, ctx.key(index, Lookup::kWrite), bytes, change);
  }
  assign_string_blindly(ctx, index, bytes, change.expiry);
  log_set(ctx, ctx.args().bytes(index), bytes, change);
}

}  // namespace spillway
