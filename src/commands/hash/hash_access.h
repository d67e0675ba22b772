#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "commands/command_context.h"
#include "values/hash/hash.h"

// What all hash commands share. Their key is always argument 1.
namespace spillway {

using Words = std::span<const std::string_view>;

inline Opened<Hash> read_hash(CommandContext& ctx) { return ctx.open<Hash>(1, Lookup::kRead); }

inline Opened<Hash> edit_hash(CommandContext& ctx) {
  const Settings& settings = ctx.settings();
  return ctx.open<Hash>(
      1, Lookup::kWrite,
      ListpackLimits{settings.hash_max_listpack_entries, settings.hash_max_listpack_value_bytes});
}

// Meets the cold pages of a write before its first edit. Every `step`th word names a field.
inline void fetch_fields(const Hash& hash, Words words, std::size_t step = 1) {
  // Finding a lone field that does not expire meets them anyway.
  if (words.size() == step && !hash.soonest_expiry()) return;
  for (std::size_t index = 0; index < words.size(); index += step) hash.fetch(words[index]);
}

inline void reply_value(CommandContext& ctx, const Hash::Field& field) {
  field.exists() ? ctx.reply().bulk(field.value()) : ctx.reply().null();
}

inline void reply_values(CommandContext& ctx, const Hash& hash, Words names) {
  ctx.reply().array(names.size());
  for (const std::string_view name : names) reply_value(ctx, hash.find(name));
}

}  // namespace spillway
