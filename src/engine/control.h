#pragma once

#include <memory>

#include "commands/server_control.h"

namespace spillway {

struct Components;

// Carries out what commands ask of the server. `parts` may be null until the first call.
std::unique_ptr<ServerControl> make_control(const std::unique_ptr<Components>& parts);

}  // namespace spillway
