#include "commands/access/selector.h"

#include <algorithm>
#include <cstddef>

#include "commands/access/rule.h"

namespace spillway {
namespace {

Permission needed_for(Access access) {
  const bool writes = has_any(access, Access::kUpdate | Access::kInsert | Access::kDelete);
  return (has_any(access, Access::kRead) ? Permission::kRead : Permission::kNone) |
         (writes ? Permission::kWrite : Permission::kNone);
}

// The letters between "%" and "~".
Permission to_permission(std::string_view letters) {
  Permission permission = Permission::kNone;
  for (const char letter : to_lower(letters)) {
    if (letter != 'r' && letter != 'w') throw RuleError(RuleError::kSyntax);
    permission = permission | (letter == 'r' ? Permission::kRead : Permission::kWrite);
  }
  if (permission == Permission::kNone) throw RuleError(RuleError::kSyntax);
  return permission;
}

}  // namespace

void Selector::apply(std::string_view rule) {
  const auto is = [&](std::string_view keyword) { return equals_ignoring_case(rule, keyword); };
  if (is("allkeys") || is("~*") || is("resetkeys")) {
    keys_ = Patterns(!is("resetkeys"));
  } else if (is("allchannels") || is("&*") || is("resetchannels")) {
    channels_ = Patterns(!is("resetchannels"));
  } else if (is("allcommands") || is("nocommands")) {
    commands_ = CommandRules(is("allcommands"));
  } else if (rule.starts_with('+') || rule.starts_with('-')) {
    commands_.apply(rule.front() == '+', rule.substr(1));
  } else if (rule.starts_with('~') || rule.starts_with('%')) {
    add_key_pattern(rule);
  } else if (!rule.starts_with('&')) {
    throw RuleError(RuleError::kSyntax);
  } else if (channels_.everything()) {
    throw RuleError(
        "Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and does "
        "not have any effect. Try 'resetchannels' to start with an empty list of channels");
  } else {
    channels_.add(rule.substr(1), Permission::kBoth);
  }
}

void Selector::add_key_pattern(std::string_view rule) {
  if (keys_.everything()) {
    throw RuleError(
        "Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and does not "
        "have any effect. Try 'resetkeys' to start with an empty list of patterns");
  }
  const std::size_t tilde = std::min(rule.find('~'), rule.size());
  keys_.add(rule.substr(std::min(tilde + 1, rule.size())),
            tilde == 0 ? Permission::kBoth : to_permission(rule.substr(1, tilde - 1)));
}

std::optional<Denial> Selector::check(const CommandSpec& spec, const Arguments& args) const {
  if (!commands_.allow(spec, args)) return Denial{DenialReason::kCommand};
  if (const std::optional<Denial> denial = check_keys(spec, args)) return denial;
  return check_channels(spec, args);
}

std::optional<Denial> Selector::check_keys(const CommandSpec& spec, const Arguments& args) const {
  if (keys_.everything()) return std::nullopt;
  for (const KeySpec& keys : spec.key_specs()) {
    if (keys.not_key) continue;
    const Permission needed =
        needed_for(keys.actual_access != nullptr ? keys.actual_access(args) : keys.access);
    for (auto [index, stop] = keys.range(args); index < stop; index += keys.step) {
      if (!keys_.match(args.bytes(index), needed)) return Denial{DenialReason::kKey, index};
    }
  }
  return std::nullopt;
}

std::optional<Denial> Selector::check_channels(const CommandSpec& spec,
                                               const Arguments& args) const {
  if (!spec.has(Flag::kPubSub) || channels_.everything()) return std::nullopt;
  const bool patterns = spec.name == "psubscribe";
  const bool subscribes = patterns || spec.name == "subscribe" || spec.name == "ssubscribe";
  if (!subscribes && spec.name != "publish" && spec.name != "spublish") return std::nullopt;
  for (std::size_t index = 1; index < (subscribes ? args.size() : 2); ++index) {
    if (!allows_channel(args.bytes(index), patterns)) return Denial{DenialReason::kChannel, index};
  }
  return std::nullopt;
}

Selector::Rules Selector::key_rules() const {
  if (keys_.everything()) return {"~*"};
  Rules rules;
  for (const auto& [pattern, permission] : keys_.entries()) {
    const char* prefix = permission == Permission::kRead ? "%R~" : "%W~";
    if (permission == Permission::kBoth) {
      // No pattern may follow a plain "~*".
      prefix = pattern == "*" && rules.size() + 1 < keys_.entries().size() ? "%RW~" : "~";
    }
    rules.push_back(prefix + pattern);
  }
  return rules;
}

Selector::Rules Selector::channel_rules() const {
  if (channels_.everything()) return {"&*"};
  Rules rules;
  for (const Patterns::Entry& entry : channels_.entries()) rules.push_back("&" + entry.pattern);
  return rules;
}

Selector::Rules Selector::rules() const {
  Rules all = key_rules();
  if (!channels_.everything()) all.emplace_back("resetchannels");
  for (const Rules& part : {channel_rules(), command_rules()}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

}  // namespace spillway
