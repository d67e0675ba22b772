#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "storage/rdb/rdb_reader.h"
#include "tools/spillway/command.h"

namespace spillway::tool {

// Which keys a command looks at. An empty list lets all through.
struct KeyFilter {
  Option database_option();
  Option pattern_option();
  // `first`, and then --db, --type and --pattern.
  std::vector<Option> options_after(std::vector<Option> first);

  bool takes_all() const { return databases.empty() && types.empty() && patterns.empty(); }
  bool takes_database(std::uint64_t database) const;
  bool takes_name(std::string_view name) const;
  bool takes(const RdbRecord& record) const;

  std::vector<std::uint64_t> databases;
  std::vector<std::string> types;
  std::vector<std::string> patterns;
};

}  // namespace spillway::tool
