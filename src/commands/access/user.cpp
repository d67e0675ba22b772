#include "commands/access/user.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "commands/access/passwords.h"
#include "commands/access/rule.h"

namespace spillway {
namespace {

// Makes one rule of the words of each selector.
std::vector<std::string> join_selectors(std::span<const std::string_view> words) {
  std::vector<std::string> rules;
  std::optional<std::string_view> opening;
  for (const std::string_view word : words) {
    if (opening) {
      rules.back().append(" ").append(word);
    } else {
      rules.emplace_back(word);
      if (word.starts_with('(')) opening = word;
    }
    if (word.ends_with(')')) opening.reset();
  }
  if (opening) throw RuleError(RuleError::kUnmatched, std::string(*opening));
  return rules;
}

}  // namespace

User::User(std::string_view name, DefaultChannels channels)
    : name_(name), selectors_{Selector(channels)} {}

void User::apply(std::span<const std::string_view> words, DefaultChannels channels) {
  for (const std::string& rule : join_selectors(words)) {
    try {
      if (!rule.empty()) apply_rule(rule, channels);
    } catch (RuleError& error) {
      error.rule = rule;
      throw;
    }
  }
  unrestricted_ = std::ranges::any_of(selectors_, &Selector::allows_everything);
}

void User::apply_rule(std::string_view rule, DefaultChannels channels) {
  const auto is = [&](std::string_view keyword) { return equals_ignoring_case(rule, keyword); };
  if (is("on") || is("off")) {
    enabled_ = is("on");
  } else if (is("nopass") || is("resetpass")) {
    any_password_ = is("nopass");
    password_hashes_.clear();
  } else if (is("sanitize-payload") || is("skip-sanitize-payload")) {
    skips_sanitizing_ = is("skip-sanitize-payload");
  } else if (is("clearselectors")) {
    selectors_.erase(selectors_.begin() + 1, selectors_.end());
  } else if (is("reset")) {
    *this = User(name_, channels);
  } else if (rule.find_first_of("><#!") == 0) {
    change_passwords(rule);
  } else if (rule.starts_with('(')) {
    add_selector(rule.substr(1, rule.size() - 2), channels);
  } else {
    selectors_.front().apply(rule);
  }
}

void User::change_passwords(std::string_view rule) {
  const char sign = rule.front();
  const bool in_clear = sign == '>' || sign == '<';
  std::string hash = in_clear ? hash_password(rule.substr(1)) : std::string(rule.substr(1));
  if (!is_password_hash(hash)) {
    throw RuleError(
        "The password hash must be exactly 64 characters and contain only lowercase hexadecimal "
        "characters");
  }
  if (sign == '>' || sign == '#') {
    any_password_ = false;
    if (!accepts(hash)) password_hashes_.push_back(std::move(hash));
  } else if (std::erase(password_hashes_, hash) == 0) {
    throw RuleError("The password you are trying to remove from the user does not exist");
  }
}

void User::add_selector(std::string_view rules, DefaultChannels channels) {
  Selector selector(channels);
  for (const std::string_view rule : split_at_blanks(rules)) {
    // Once saved, it would read as the end of the selector.
    if (rule.ends_with(')')) throw RuleError(RuleError::kSyntax);
    selector.apply(rule);
  }
  selectors_.push_back(std::move(selector));
}

void User::set_only_password(std::string_view password) {
  any_password_ = password.empty();
  password_hashes_.clear();
  if (!any_password_) password_hashes_.push_back(hash_password(password));
}

bool User::accepts(std::string_view password_hash) const {
  return any_password_ || std::ranges::count_if(password_hashes_, [&](const std::string& hash) {
                            return same_hash(hash, password_hash);
                          }) > 0;
}

std::optional<Denial> User::check(const CommandSpec& spec, const Arguments& args) const {
  Denial closest = {DenialReason::kCommand};
  for (const Selector& selector : selectors_) {
    const std::optional<Denial> denial = selector.check(spec, args);
    if (!denial) return std::nullopt;
    closest = std::max(closest, *denial);
  }
  return closest;
}

std::vector<std::string_view> User::flags() const {
  std::vector<std::string_view> names = {enabled_ ? "on" : "off"};
  if (any_password_) names.emplace_back("nopass");
  names.emplace_back(skips_sanitizing_ ? "skip-sanitize-payload" : "sanitize-payload");
  return names;
}

std::vector<std::string> User::definition() const {
  std::vector<std::string> words = {"user", name_};
  for (const std::string_view flag : flags()) words.emplace_back(flag);
  for (const std::string& hash : password_hashes_) words.push_back("#" + hash);
  for (const Selector& selector : selectors_) {
    Selector::Rules rules = selector.rules();
    if (&selector != &selectors_.front()) {
      rules.front().insert(rules.front().begin(), '(');
      rules.back().push_back(')');
    }
    words.insert(words.end(), rules.begin(), rules.end());
  }
  return words;
}

}  // namespace spillway
