#pragma once

#include "commands/command_context.h"
#include "spillway/clock.h"

// Edits to a key of any type in the session's database, each logged in its plainest form.
namespace spillway {

// Does nothing to a missing key.
void delete_key(CommandContext& ctx, const Key& key);

// Gives an existing key a new expiry or none. A time that has passed deletes it.
void change_expiry(CommandContext& ctx, const Key& key, Expiry expiry);

}  // namespace spillway
