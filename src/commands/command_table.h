#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/arguments.h"
#include "commands/command_spec.h"
#include "commands/name_index.h"

// None of this may be called while static objects are being initialised.
namespace spillway {

// A row in its place in the table.
struct Command {
  const CommandSpec* spec = nullptr;
  // As COMMAND DOCS names it.
  std::string_view group;
  std::vector<Command> subcommands;
  NameIndex<Command> subcommand_index;
};

// Every command and subcommand. A row's place in this list never changes while the server runs.
std::span<const CommandSpec* const> all_commands();

std::span<const Command> top_level_commands();

// By its full name in any letter case, such as "object|freq". Null if there is none.
const Command* command_named(std::string_view name);

// The command or subcommand that a request names, whatever its arity. Null if there is none.
const Command* identify_command(const Arguments& args);

// The row that runs this request, or null if there is none or the arity is wrong.
const CommandSpec* find_command(const Arguments& args);

std::string unknown_command(const Arguments& args);
// Redis's error reply for a request that `find_command` turned down.
std::string explain_refusal(const Arguments& args);

}  // namespace spillway
