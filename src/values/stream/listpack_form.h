#pragma once

#include <cstdint>
#include <string_view>

#include "values/listpack_size.h"
#include "values/stream/fields.h"

// A node as Redis would lay it out in a listpack. Its size decides where the node ends, and its
// bytes go into RDB files. `Out` has `add(std::int64_t)` and `add(std::string_view)`.
namespace spillway::streams {

template <typename Out>
void add_node_header(Out& out, std::uint64_t entries, std::string_view packed_names) {
  Unpacker names{packed_names};
  out.add(static_cast<std::int64_t>(entries));
  out.add(std::int64_t{0});  // Deleted entries.
  out.add(static_cast<std::int64_t>(names.number()));
  while (!names.rest.empty()) out.add(names.sized());
  out.add(std::int64_t{0});
}

template <typename Out>
void add_node_entry(Out& out, Id node, Id id, const Fields& fields) {
  constexpr std::int64_t kSameFields = 2;
  const bool shared = fields.shares_names();
  const auto count = static_cast<std::int64_t>(fields.size());
  out.add(shared ? kSameFields : 0);
  out.add(static_cast<std::int64_t>(id.ms - node.ms));
  out.add(static_cast<std::int64_t>(id.sequence - node.sequence));
  if (!shared) out.add(count);
  fields.for_each([&](std::string_view name, std::string_view value) {
    if (!shared) out.add(name);
    out.add(value);
  });
  // The elements before this one.
  out.add(shared ? 3 + count : 4 + 2 * count);
}

}  // namespace spillway::streams
