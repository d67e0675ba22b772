#pragma once

#include <string_view>
#include <vector>

#include "commands/command_spec.h"

namespace spillway {

// A request's words, with "(redacted)" for each that may be a secret. In a request that takes
// secrets and is malformed, that is every word from the fault on.
std::vector<std::string_view> without_secrets(const CommandSpec& spec, const Arguments& args);

}  // namespace spillway
