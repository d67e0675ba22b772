#pragma once

#include <string>

// What jemalloc says of itself, for people.
namespace spillway::allocator {

// Such as "jemalloc-5.3.0".
std::string name();
std::string report();

}  // namespace spillway::allocator
