#pragma once

#include <string>
#include <vector>

namespace spillway {

struct Components;
struct MemoryFigures;
class Unit;

// See ServerControl::info.
std::string report_info(Components& parts, const std::vector<std::string>& sections, Unit& unit);
MemoryFigures measure_memory(Components& parts, Unit& unit);

}  // namespace spillway
