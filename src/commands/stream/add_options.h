#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "commands/command_context.h"
#include "values/stream/trimming.h"

namespace spillway::streams {

struct AddOptions {
  std::optional<Trim> trim;
  bool only_if_exists = false;
  // Empty without IDMP or IDMPAUTO, and the token is empty with the latter.
  std::string_view producer;
  std::string_view token;
  // Absent for "*".
  std::optional<Id> id;
  // For "ms-*".
  bool picks_sequence = false;
  FieldWords fields;
};

// Both throw Redis's errors.
AddOptions parse_xadd(CommandContext& ctx);
Trim parse_xtrim(CommandContext& ctx);

}  // namespace spillway::streams
