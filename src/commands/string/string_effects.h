#pragma once

#include <cstddef>
#include <string_view>

#include "commands/command_context.h"
#include "commands/expiry_options.h"
#include "values/string/string_value.h"

// The ways to make a key a string, in the form that suits its size.
namespace spillway {

void assign_chunks(CommandContext& ctx, const Key& key, std::string_view bytes, Expiry expiry);
void overwrite_with_chunks(CommandContext& ctx, std::string_view name, std::string_view bytes,
                           Expiry expiry);

// These two leave the log to the caller. The second does not look up the key of argument `index`.
inline void assign_string(CommandContext& ctx, const Key& key, std::string_view bytes,
                          Expiry expiry = std::nullopt) {
  if (bytes.size() > String::kAssignedPlainBytesMax) [[unlikely]] {
    return assign_chunks(ctx, key, bytes, expiry);
  }
  key.edit().assign({.expiry = expiry, .bytes = bytes});
}

inline void assign_string_blindly(CommandContext& ctx, std::size_t index, std::string_view bytes,
                                  Expiry expiry = std::nullopt) {
  if (bytes.size() > String::kAssignedPlainBytesMax) [[unlikely]] {
    return overwrite_with_chunks(ctx, ctx.args().bytes(index), bytes, expiry);
  }
  ctx.overwrite(index, {.expiry = expiry, .bytes = bytes});
}

inline bool deletes(CommandContext& ctx, ExpiryChange change) {
  return change.expiry && ctx.unit().has_passed(*change.expiry);
}

// These three log a plain SET, or delete the key if its new expiry has passed. The first is for a
// value that follows from the old one. The others announce that they have overwritten it.
void store_string(CommandContext& ctx, const Key& key, std::string_view bytes, ExpiryChange change);

void replace_with_string(CommandContext& ctx, const Key& key, std::string_view bytes,
                         ExpiryChange change);

// For the key that argument `index` names. It is looked up only if the outcome depends on it.
void overwrite_string(CommandContext& ctx, std::size_t index, std::string_view bytes,
                      ExpiryChange change);

}  // namespace spillway
