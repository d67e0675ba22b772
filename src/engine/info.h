#pragma once

#include <string>
#include <vector>

namespace spillway {

struct Components;

// See ServerControl::info.
std::string report_info(Components& parts, const std::vector<std::string>& sections);

}  // namespace spillway
