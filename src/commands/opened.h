#pragma once

#include "keyspace/draft.h"
#include "keyspace/key_body.h"

// A value of one of the classes in values/, together with the body that it works on. Such a class
// has a `kType`, and is constructed from a Body and any extra arguments.
namespace spillway {

// A base class, so that the body is constructed before the value.
template <typename Kind>
struct BodyHolder {
  Kind held_body;
};

// A key's value. A missing key reads as empty, and the first change creates it.
template <typename Value>
class Opened final : BodyHolder<KeyBody>, public Value {
 public:
  template <typename... Extra>
  explicit Opened(const Key& key, const Extra&... extra)
      : BodyHolder{KeyBody(key, Value::kType)}, Value(held_body, extra...) {}

  const Key& key() const { return held_body.key(); }
  bool exists() const { return key().exists(); }
};

// A new value. See Draft.
template <typename Value>
class Drafted final : BodyHolder<Draft>, public Value {
 public:
  template <typename... Extra>
  explicit Drafted(Unit& unit, const Extra&... extra)
      : BodyHolder{Draft(unit, Value::kType)}, Value(held_body, extra...) {}

  Draft& draft() { return held_body; }
};

}  // namespace spillway
