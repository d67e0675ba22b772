#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "commands/command_context.h"
#include "spillway/glob.h"

// What SCAN shares with HSCAN, SSCAN and ZSCAN.
namespace spillway {

struct ScanOptions {
  std::uint64_t count = 10;
  std::optional<std::string_view> pattern;
  // SCAN's alone, and HSCAN's alone.
  std::optional<std::string_view> type;
  bool no_values = false;

  bool matches(std::string_view name) const {
    return !pattern || pattern == "*" || glob_matches(*pattern, name);
  }
};

// From argument `first` on, for a collection of this type or else for a database.
ScanOptions parse_scan_options(const Arguments& args, std::size_t first,
                               std::optional<ValueType> type);

// Takes the elements of a reply.
using AddElement = absl::FunctionRef<void(std::string_view)>;
// Goes over about `count` items from `cursor` on, and returns the next cursor, or 0 at the end.
using ScanStep =
    absl::FunctionRef<std::uint64_t(std::uint64_t cursor, std::uint64_t count, AddElement)>;

// Takes steps until `count` items are done, and replies with the cursor and the elements. What one
// step gives must fit in memory, so steps are short unless the items are.
void reply_scan(CommandContext& ctx, std::uint64_t cursor, std::uint64_t count, ScanStep step,
                std::uint64_t items_per_step = 16);

}  // namespace spillway
