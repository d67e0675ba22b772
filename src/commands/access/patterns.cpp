#include "commands/access/patterns.h"

#include <algorithm>

#include "commands/access/rule.h"
#include "spillway/glob.h"

namespace spillway {
namespace {

bool gives(const Patterns::Entry& entry, Permission needed) {
  return (entry.permission | needed) == entry.permission;
}

}  // namespace

void Patterns::add(std::string_view pattern, Permission permission) {
  if (!is_one_word(pattern)) throw RuleError(RuleError::kSyntax);
  const auto [place, is_new] = places_.emplace(std::string(pattern), entries_.size());
  if (is_new) entries_.push_back({std::string(pattern), Permission::kNone});
  Entry& entry = entries_[place->second];
  entry.permission = entry.permission | permission;
}

bool Patterns::match(std::string_view name, Permission needed) const {
  return everything_ || std::ranges::any_of(entries_, [&](const Entry& entry) {
           return gives(entry, needed) && glob_matches(entry.pattern, name);
         });
}

bool Patterns::cover(std::string_view pattern, Permission needed) const {
  if (everything_) return true;
  const auto place = places_.find(std::string(pattern));
  return place != places_.end() && gives(entries_[place->second], needed);
}

}  // namespace spillway
