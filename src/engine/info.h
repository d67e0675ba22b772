#pragma once

#include <string>
#include <vector>

namespace spillway {

struct Components;
struct MemoryFigures;
struct Observation;
class Unit;

// See ServerControl::info.
std::string report_info(Components& parts, const std::vector<std::string>& sections, Unit& unit);
// It leaves out the exact counts of keys, which may have to wait for a checkpoint.
Observation take_observation(Components& parts);
MemoryFigures measure_memory(Components& parts, Unit& unit);

}  // namespace spillway
