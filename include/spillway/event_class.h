#pragma once

#include <cstdint>

#include "spillway/flag_set.h"

namespace spillway {

// The letters of `notify-keyspace-events`: which events are published, and on which channels.
enum class EventClass : std::uint32_t {
  kNone = 0,
  kGeneric = 1U << 0,         // g
  kString = 1U << 1,          // $
  kList = 1U << 2,            // l
  kSet = 1U << 3,             // s
  kHash = 1U << 4,            // h
  kZset = 1U << 5,            // z
  kExpired = 1U << 6,         // x
  kEvicted = 1U << 7,         // e
  kStream = 1U << 8,          // t
  kModule = 1U << 9,          // d
  kArray = 1U << 10,          // a
  kNew = 1U << 11,            // n
  kOverwritten = 1U << 12,    // o
  kTypeChanged = 1U << 13,    // c
  kMiss = 1U << 14,           // m
  kByKey = 1U << 15,          // K
  kByEvent = 1U << 16,        // E
  kFieldsByKey = 1U << 17,    // S
  kFieldsByEvent = 1U << 18,  // T
  kByField = 1U << 19,        // I
  kByEventAndKey = 1U << 20,  // V
};
template <>
inline constexpr bool kIsFlagSet<EventClass> = true;

}  // namespace spillway
