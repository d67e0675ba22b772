#pragma once

#include "commands/pubsub/channels.h"
#include "config/settings.h"
#include "keyspace/events.h"

namespace spillway {

// Publishes keyspace events on the channels that `notify-keyspace-events` asks for.
class KeyspaceEvents final : public EventSink {
 public:
  KeyspaceEvents(const Settings& settings, Channels& channels)
      : settings_(settings), channels_(channels) {}

  // After the setting has changed, or the first subscriber has come, or the last has gone.
  void reconfigure() {
    wanted = channels_.any_subscriber() ? settings_.notify_keyspace_events : EventClass::kNone;
  }
  void publish(const Event& /*event*/) override {}

 private:
  const Settings& settings_;
  Channels& channels_;
};

}  // namespace spillway
