#pragma once

#include <cstddef>

#include "commands/command_context.h"

namespace spillway {

void migrate(CommandContext& ctx);

// The index of MIGRATE's one key, and of the first after its KEYS. One of the two is 0.
std::size_t locate_migrated_key(const Arguments& args);
std::size_t locate_migrated_keys(const Arguments& args);

}  // namespace spillway
