#include "tools/spillway/key_filter.h"

#include <algorithm>
#include <utility>

#include "spillway/glob.h"

namespace spillway::tool {
namespace {

// The value of any other module is a "module".
std::string_view kind_of(const RdbRecord& key) {
  return key.type ? kTypeNames[static_cast<std::size_t>(*key.type)] : key.encoding;
}

}  // namespace

Option KeyFilter::database_option() {
  return {.name = "--db", .help = "Only this database. May be repeated", .target = &databases};
}

Option KeyFilter::pattern_option() {
  return {.name = "--pattern",
          .help = "Only keys that match, as for KEYS. May be repeated",
          .target = &patterns};
}

std::vector<Option> KeyFilter::options_after(std::vector<Option> first) {
  std::vector<std::string> kinds(kTypeNames.begin(), kTypeNames.end());
  kinds.insert(kinds.end(), {"array", "module"});
  first.push_back(database_option());
  first.push_back({.name = "--type",
                   .help = "Only this type. May be repeated",
                   .target = &types,
                   .choices = std::move(kinds)});
  first.push_back(pattern_option());
  return first;
}

bool KeyFilter::takes_database(std::uint64_t database) const {
  return databases.empty() || std::ranges::count(databases, database) > 0;
}

bool KeyFilter::takes_name(std::string_view name) const {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return pattern == "*" || glob_matches(pattern, name);
         });
}

bool KeyFilter::takes(const RdbRecord& record) const {
  return record.kind == RdbRecord::Kind::kKey && takes_database(record.database) &&
         (types.empty() || std::ranges::count(types, kind_of(record)) > 0) &&
         takes_name(record.name);
}

}  // namespace spillway::tool
