#pragma once

#include <span>

#include "commands/command_spec.h"

namespace spillway {

std::span<const CommandSpec> replication_commands();
std::span<const CommandSpec> wait_commands();

}  // namespace spillway
