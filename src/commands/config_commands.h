#pragma once

#include <span>

#include "commands/command_spec.h"

namespace spillway {

std::span<const CommandSpec> config_commands();

}  // namespace spillway
