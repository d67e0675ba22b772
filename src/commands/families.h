#pragma once

#include <span>

#include "commands/command_spec.h"

// The rows of each file of commands. The command table lists them all, under their groups.
namespace spillway {

std::span<const CommandSpec> string_commands();
std::span<const CommandSpec> assignment_commands();
std::span<const CommandSpec> counter_commands();
std::span<const CommandSpec> lcs_commands();

std::span<const CommandSpec> key_commands();
std::span<const CommandSpec> expiry_commands();
std::span<const CommandSpec> scan_commands();
std::span<const CommandSpec> object_commands();

std::span<const CommandSpec> connection_commands();
std::span<const CommandSpec> database_commands();
std::span<const CommandSpec> admin_commands();
std::span<const CommandSpec> introspection_commands();

}  // namespace spillway
