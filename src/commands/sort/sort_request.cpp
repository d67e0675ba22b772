#include "commands/sort/sort_request.h"

#include <fmt/core.h>

#include <algorithm>

#include "commands/option_parser.h"

namespace spillway {

RankRange SortRequest::range(std::uint64_t size) const {
  const std::uint64_t first =
      std::min(static_cast<std::uint64_t>(std::max<std::int64_t>(offset, 0)), size);
  const std::uint64_t rest = size - first;
  return {first, count < 0 ? rest : std::min(static_cast<std::uint64_t>(count), rest)};
}

SortRequest parse_sort_request(const Arguments& args, bool may_store, bool may_read_any_key) {
  const auto demand_any_key = [&](std::string_view option) {
    if (may_read_any_key) return;
    throw CommandError(
        fmt::format("ERR {} option of SORT denied due to insufficient ACL permissions.", option));
  };
  SortRequest request;
  parse_options(args, 2, [&](OptionParser& option) {
    if (option.keyword("asc")) {
      request.descending = false;
    } else if (option.keyword("desc")) {
      request.descending = true;
    } else if (option.keyword("limit", 2)) {
      request.offset = to_integer(option.take());
      request.count = to_integer(option.take());
    } else if (option.keyword("by", 1)) {
      if (request.by.emplace(option.take()).names_keys()) {
        demand_any_key("BY");
      } else {
        request.unsorted = true;
      }
    } else if (option.keyword("get", 1)) {
      demand_any_key("GET");
      request.gets.emplace_back(option.take());
    } else if (may_store && option.keyword("store", 1)) {
      request.destination = option.take();
    } else {
      return option.flag("alpha", request.alpha);
    }
    return true;
  });
  if (request.gets.empty()) request.gets.emplace_back("#");
  return request;
}

}  // namespace spillway
