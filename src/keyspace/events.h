#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "spillway/event_class.h"

namespace spillway {

// Something that happened to a key, as keyspace notifications name it.
struct Event {
  EventClass kind = EventClass::kNone;
  std::string_view name;
  std::uint32_t database = 0;
  std::string_view key;
  // Of a hash.
  std::span<const std::string_view> fields;
};

// Where events go. It is called in the middle of a command, so it may not touch the keyspace.
class EventSink {
 public:
  // The classes that someone may hear of now.
  EventClass wanted = EventClass::kNone;

  virtual void publish(const Event& event) = 0;

 protected:
  ~EventSink() = default;
};

}  // namespace spillway
