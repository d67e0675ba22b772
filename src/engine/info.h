#pragma once

#include <string>
#include <vector>

namespace spillway {

struct Components;
class Unit;

// See ServerControl::info.
std::string report_info(Components& parts, const std::vector<std::string>& sections, Unit& unit);

}  // namespace spillway
