#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "commands/arguments.h"
#include "commands/geo/search.h"

namespace spillway::geo {

// The six commands that search differ in their syntax alone.
struct SearchSyntax {
  enum class Form : std::uint8_t { kRadius, kRadiusByMember, kSearch };

  Form form;
  bool may_store;

  // Which argument names the key that is searched.
  constexpr std::size_t source() const { return form == Form::kSearch && may_store ? 2 : 1; }
};

struct SearchRequest {
  Search search;
  bool with_distance = false;
  bool with_hash = false;
  bool with_coordinates = false;
  // The key to store in, in place of a reply.
  std::optional<std::string_view> target;
  bool stores_distances = false;

  std::size_t details() const {
    return std::size_t{with_distance} + std::size_t{with_hash} + std::size_t{with_coordinates};
  }
};

// Throws Redis's errors. If there are no `places`, any member will do as the center.
SearchRequest parse_search(const Arguments& args, SearchSyntax syntax, const SortedSet& places);

}  // namespace spillway::geo
