#include "commands/access/command_rules.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstddef>

#include "commands/access/rule.h"
#include "commands/command_table.h"
#include "commands/server/command_description.h"

namespace spillway {
namespace {

constexpr const char* kUnknown = "Unknown command or category name in ACL";

// Redis has these and Spillway does not. Rules that name them load, and decide nothing.
constexpr std::string_view kLacking[] = {"@array",      "@json",     "@search",        "@tdigest",
                                         "@timeseries", "asking",    "cluster",        "hotkeys",
                                         "readonly",    "readwrite", "restore-asking", "trimslots"};

bool is_lacking(std::string_view subject) {
  const std::string_view name = subject.substr(0, subject.find('|'));
  return command_named(name) == nullptr && std::ranges::count(kLacking, name) > 0;
}

std::size_t place_of(const CommandSpec& spec) {
  static const auto kPlaces = [] {
    absl::flat_hash_map<const CommandSpec*, std::size_t> places;
    for (const CommandSpec* row : all_commands()) places.emplace(row, places.size());
    return places;
  }();
  return kPlaces.at(&spec);
}

}  // namespace

CommandRules::CommandRules(bool everything)
    : everything_(everything),
      allowed_(all_commands().size(), everything),
      rules_{everything ? "+@all" : "-@all"} {}

void CommandRules::apply(bool allow, std::string_view subject) {
  const std::string name = to_lower(subject);
  if (name == "@all") {
    *this = CommandRules(allow);
    return;
  }
  if (!is_lacking(name)) {
    name.starts_with('@') ? apply_category(allow, std::string_view(name).substr(1))
                          : apply_command(allow, name);
  }
  if (!is_one_word(name)) throw RuleError(RuleError::kSyntax);
  std::erase_if(rules_, [&](std::string_view rule) {
    rule.remove_prefix(1);
    return rule == name || rule.substr(0, rule.find('|')) == name;
  });
  rules_.push_back((allow ? "+" : "-") + name);
}

void CommandRules::apply_category(bool allow, std::string_view name) {
  const Acl category = acl_category_named(name);
  if (category == Acl::kNone) throw RuleError(kUnknown);
  const auto set_if_member = [&](const Command& command) {
    if (has_any(command.spec->categories(), category)) set(command, allow);
  };
  for (const Command& command : top_level_commands()) {
    set_if_member(command);
    std::ranges::for_each(command.subcommands, set_if_member);
  }
}

void CommandRules::apply_command(bool allow, std::string_view name) {
  if (const Command* const command = command_named(name)) return set(*command, allow);
  const std::size_t bar = name.rfind('|');
  if (!allow || bar == std::string_view::npos) throw RuleError(kUnknown);
  allow_first_argument(name.substr(0, bar), name.substr(bar + 1));
}

void CommandRules::allow_first_argument(std::string_view name, std::string_view argument) {
  const Command* const command = command_named(name);
  if (command == nullptr) throw RuleError(kUnknown);
  if (name != command->spec->last_name()) {
    throw RuleError("Allowing first-arg of a subcommand is not supported");
  }
  if (argument.empty()) throw RuleError(RuleError::kSyntax);
  if (!command->subcommands.empty()) throw RuleError(kUnknown);
  first_arguments_[command->spec].emplace(argument);
}

void CommandRules::set(const Command& command, bool allow) {
  everything_ = everything_ && allow;
  allowed_[place_of(*command.spec)] = allow;
  first_arguments_.erase(command.spec);
  for (const Command& subcommand : command.subcommands) set(subcommand, allow);
}

bool CommandRules::allow(const CommandSpec& spec, const Arguments& args) const {
  if (everything_ || spec.has(Flag::kNoAuth) || allowed_[place_of(spec)]) return true;
  const auto found = first_arguments_.find(&spec);
  return found != first_arguments_.end() && args.size() > 1 &&
         found->second.contains(to_lower(args.bytes(1)));
}

}  // namespace spillway
