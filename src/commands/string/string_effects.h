#pragma once

#include <cstddef>
#include <string_view>

#include "commands/command_context.h"
#include "commands/expiry_options.h"

// Each makes a key a string and logs a plain SET, or deletes it if its new expiry has passed.
namespace spillway {

void store_string(CommandContext& ctx, const Key& key, std::string_view bytes, ExpiryChange change);

// For the key that argument `index` names. It is looked up only if the outcome depends on it.
void overwrite_string(CommandContext& ctx, std::size_t index, std::string_view bytes,
                      ExpiryChange change);

}  // namespace spillway
