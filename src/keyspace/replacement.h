#pragma once

#include <optional>

#include "keyspace/unit.h"

// The events of a key whose whole value is replaced.
namespace spillway {

// While one of these is wanted, no write is blind.
constexpr EventClass kReplacementEvents =
    EventClass::kNew | EventClass::kOverwritten | EventClass::kTypeChanged | EventClass::kExpired;

inline std::optional<ValueType> type_held(const Key& key) {
  return key.exists() ? std::optional(key.type()) : std::nullopt;
}

// After the edit. `before` is what `type_held` said before it.
inline void announce_overwrite(Unit& unit, const Key& key, std::optional<ValueType> before,
                               ValueType after) {
  if (!unit.wants(EventClass::kOverwritten | EventClass::kTypeChanged) || !before) return;
  unit.notify({EventClass::kOverwritten, "overwritten", key.database(), key.name()});
  if (before != after) {
    unit.notify({EventClass::kTypeChanged, "type_changed", key.database(), key.name()});
  }
}

}  // namespace spillway
