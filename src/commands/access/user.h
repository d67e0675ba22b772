#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/access/selector.h"

namespace spillway {

// How someone proves who they are, and what they may then do. A new one is off, and may run
// nothing.
class User {
 public:
  User(std::string_view name, DefaultChannels channels);

  // A selector in parentheses may be one word or several. Throws RuleError, and is then half
  // changed. `channels` are those of a new selector.
  void apply(std::span<const std::string_view> words, DefaultChannels channels);
  // In place of all others. The empty one lets anyone in.
  void set_only_password(std::string_view password);

  const std::string& name() const { return name_; }
  bool enabled() const { return enabled_; }
  bool takes_any_password() const { return any_password_; }
  bool accepts(std::string_view password_hash) const;

  bool unrestricted() const { return unrestricted_; }
  // One selector must allow all of a command.
  std::optional<Denial> check(const CommandSpec& spec, const Arguments& args) const;

  std::vector<std::string_view> flags() const;
  const std::vector<std::string>& password_hashes() const { return password_hashes_; }
  // The first is the one without parentheses.
  std::span<const Selector> selectors() const { return selectors_; }
  // The words of its line in the ACL file.
  std::vector<std::string> definition() const;

 private:
  void apply_rule(std::string_view rule, DefaultChannels channels);
  void change_passwords(std::string_view rule);
  void add_selector(std::string_view rules, DefaultChannels channels);

  bool unrestricted_ = false;
  bool enabled_ = false;
  bool any_password_ = false;
  // Only shown: Spillway checks every payload.
  bool skips_sanitizing_ = false;
  std::string name_;
  std::vector<std::string> password_hashes_;
  std::vector<Selector> selectors_;
};

}  // namespace spillway
