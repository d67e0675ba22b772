#include "commands/pubsub/keyspace_events.h"

#include <fmt/format.h>

#include <iterator>
#include <string>

namespace spillway {
namespace {

constexpr EventClass kFieldChannels = EventClass::kFieldsByKey | EventClass::kFieldsByEvent |
                                      EventClass::kByField | EventClass::kByEventAndKey;
constexpr EventClass kChannels = EventClass::kByKey | EventClass::kByEvent | kFieldChannels;

// "<length>:<field>,<length>:<field>"
std::string list_fields(const Event& event) {
  std::string list;
  for (const std::string_view field : event.fields) {
    fmt::format_to(std::back_inserter(list), "{}{}:{}", list.empty() ? "" : ",", field.size(),
                   field);
  }
  return list;
}

}  // namespace

void KeyspaceEvents::reconfigure() {
  const EventClass letters = settings_.notify_keyspace_events;
  wanted = channels_.any_subscriber() && has_any(letters, kChannels) ? letters : EventClass::kNone;
}

void KeyspaceEvents::publish(const Event& event) {
  if (has_any(wanted, EventClass::kByKey)) send("keyspace", event, event.key, event.name);
  if (has_any(wanted, EventClass::kByEvent)) send("keyevent", event, event.name, event.key);
  if (has_any(wanted, kFieldChannels) && !event.fields.empty()) publish_fields(event);
}

void KeyspaceEvents::publish_fields(const Event& event) {
  const std::string fields = list_fields(event);
  if (has_any(wanted, EventClass::kFieldsByKey)) {
    send("subkeyspace", event, event.key, fmt::format("{}|{}", event.name, fields));
  }
  if (has_any(wanted, EventClass::kFieldsByEvent)) {
    send("subkeyevent", event, event.name,
         fmt::format("{}:{}|{}", event.key.size(), event.key, fields));
  }
  // A line feed in the key would make the channel's name ambiguous.
  if (has_any(wanted, EventClass::kByField) && event.key.find('\n') == std::string_view::npos) {
    for (const std::string_view field : event.fields) {
      send("subkeyspaceitem", event, fmt::format("{}\n{}", event.key, field), event.name);
    }
  }
  if (has_any(wanted, EventClass::kByEventAndKey)) {
    send("subkeyspaceevent", event, fmt::format("{}|{}", event.name, event.key), fields);
  }
}

void KeyspaceEvents::send(std::string_view family, const Event& event, std::string_view subject,
                          std::string_view message) {
  fmt::memory_buffer channel;
  fmt::format_to(std::back_inserter(channel), "__{}@{}__:{}", family, event.database, subject);
  channels_.publish(Topic::kChannel, {channel.data(), channel.size()}, message);
}

}  // namespace spillway
