#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/access/command_rules.h"
#include "commands/access/denial.h"
#include "commands/access/patterns.h"
#include "config/settings.h"

namespace spillway {

// Commands, with the keys and channels that they may be used on.
class Selector {
 public:
  using Rules = std::vector<std::string>;

  explicit Selector(DefaultChannels channels) : channels_(channels == DefaultChannels::kAll) {}

  // Throws RuleError.
  void apply(std::string_view rule);

  // The request's arity has been checked.
  std::optional<Denial> check(const CommandSpec& spec, const Arguments& args) const;
  bool allows_everything() const {
    return commands_.everything() && keys_.everything() && channels_.everything();
  }
  bool reads_any_key() const { return keys_.cover("*", Permission::kRead); }
  bool allows_channel(std::string_view name, bool is_pattern) const {
    return is_pattern ? channels_.cover(name) : channels_.match(name);
  }

  const Rules& command_rules() const { return commands_.rules(); }
  Rules key_rules() const;
  Rules channel_rules() const;
  // They make this one of any new selector.
  Rules rules() const;

 private:
  void add_key_pattern(std::string_view rule);
  std::optional<Denial> check_keys(const CommandSpec& spec, const Arguments& args) const;
  std::optional<Denial> check_channels(const CommandSpec& spec, const Arguments& args) const;

  CommandRules commands_;
  Patterns keys_;
  Patterns channels_;
};

}  // namespace spillway
