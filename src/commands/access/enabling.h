#pragma once

#include <fmt/core.h>

#include <string_view>

#include "commands/session.h"
#include "config/settings.h"
#include "spillway/error.h"
#include "spillway/text.h"

// The `enable-` settings, which hold whatever a user's rules allow.
namespace spillway {

inline bool is_enabled(DebugAccess access, const Session& session) {
  return access == DebugAccess::kYes || (access == DebugAccess::kLocal && session.local);
}

// `command` is in capitals. Throws CommandError.
inline void demand_enabled(DebugAccess access, const Session& session, std::string_view command) {
  if (is_enabled(access, session)) return;
  throw CommandError(fmt::format(
      "ERR {} command not allowed. If the enable-{}-command option is set to \"local\", you can "
      "run it from a local connection, otherwise you need to set this option in the configuration "
      "file, and then restart the server.",
      command, to_lower(command)));
}

}  // namespace spillway
