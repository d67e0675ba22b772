#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "commands/command_context.h"
#include "keyspace/replacement.h"
#include "spillway/clock.h"

// Edits to a key of any type in the session's database, and the events that announce them.
namespace spillway {

constexpr auto kAnyEvent = static_cast<EventClass>(~0U);

// These two are logged in their plainest form. The first does nothing to a missing key.
void delete_key(CommandContext& ctx, const Key& key);
// Gives an existing key a new expiry or none. A time that has passed deletes it.
void change_expiry(CommandContext& ctx, const Key& key, Expiry expiry);

// Announces `del` if the command's edit has left the key missing.
void announce_if_gone(CommandContext& ctx, std::string_view name);

// Announces an edit that has been made, and then `del` if the key is gone.
inline void announce_edit(CommandContext& ctx, EventClass kind, std::string_view event,
                          std::string_view name, std::span<const std::string_view> fields = {}) {
  if (!ctx.unit().wants(kAnyEvent)) [[likely]] {
    return;
  }
  ctx.notify(kind, event, name, fields);
  announce_if_gone(ctx, name);
}

// The second half of `store_in_key`.
void announce_store(CommandContext& ctx, std::string_view name, std::optional<ValueType> before);

// Stores a Draft, or the like, in `target`, which an empty one deletes. It announces what became
// of the old value, and leaves the event for a new one to the caller or the row.
template <typename Result>
void store_in_key(CommandContext& ctx, Result& result, const Key& target) {
  const std::optional<ValueType> before = type_held(target);
  result.store_in(target);
  if (ctx.unit().wants(kAnyEvent)) [[unlikely]] {
    announce_store(ctx, target.name(), before);
  }
}

}  // namespace spillway
