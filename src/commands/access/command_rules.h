#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "commands/arguments.h"
#include "commands/command_spec.h"

namespace spillway {

struct Command;

// The commands that a selector may run, and the rules that say so.
class CommandRules {
 public:
  explicit CommandRules(bool everything = false);

  // What follows a "+" or a "-": a command, "command|subcommand", "command|argument" or
  // "@category". Throws RuleError.
  void apply(bool allow, std::string_view subject);

  bool everything() const { return everything_; }
  bool allow(const CommandSpec& spec, const Arguments& args) const;
  // Those that later ones have not overridden, starting with "+@all" or "-@all".
  const std::vector<std::string>& rules() const { return rules_; }

 private:
  void apply_category(bool allow, std::string_view name);
  void apply_command(bool allow, std::string_view name);
  void allow_first_argument(std::string_view name, std::string_view argument);
  void set(const Command& command, bool allow);

  bool everything_;
  // By place in `all_commands`.
  std::vector<bool> allowed_;
  // In lower case, for commands that are not allowed otherwise.
  std::map<const CommandSpec*, std::set<std::string>> first_arguments_;
  std::vector<std::string> rules_;
};

}  // namespace spillway
