#pragma once

#include <cstdint>

namespace spillway {

// Starts to load a cache line. Any address will do, even a null one.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  // GCC takes a function that only prefetches for one without effects, and drops the calls to it.
  asm volatile("");
}

// Loads a cache line without waiting for it. A processor drops prefetches when many are under way,
// but never this. The address must be readable.
inline void touch(const void* address) {
  static_cast<void>(*static_cast<const volatile char*>(address));
}

// The next line too, if it is in the same page and so is readable, whoever it belongs to.
[[gnu::no_sanitize("address", "thread")]] inline void touch_two_lines(const void* address) {
  constexpr std::uintptr_t kPageMask = 4095;
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t second = (first & ~kPageMask) | ((first + 64) & kPageMask);
  static_cast<void>(*reinterpret_cast<const volatile char*>(first));
  static_cast<void>(*reinterpret_cast<const volatile char*>(second));
}

}  // namespace spillway
