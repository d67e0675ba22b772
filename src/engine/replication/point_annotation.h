#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>

#include "commands/arguments.h"
#include "storage/store/store_state.h"

// The line that ends each commit of a replica, and says how far it has then followed its primary.
namespace spillway::point_annotation {

inline std::string format(const ReplicationPoint& point) {
  return fmt::format("#followed {} {} {}", point.id, point.offset, point.database);
}

// From the line's words. Nothing if it is another line.
inline std::optional<ReplicationPoint> parse(const Arguments& words) {
  if (words.size() != 4 || words.bytes(0) != "#followed") return std::nullopt;
  return ReplicationPoint{std::string(words.bytes(1)), static_cast<std::uint64_t>(words.integer(2)),
                          static_cast<std::uint32_t>(words.integer(3))};
}

}  // namespace spillway::point_annotation
