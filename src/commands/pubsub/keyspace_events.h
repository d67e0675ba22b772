#pragma once

#include <string_view>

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
  void reconfigure();
  void publish(const Event& event) override;

 private:
  void publish_fields(const Event& event);
  // On the channel "__<family>@<database>__:<subject>".
  void send(std::string_view family, const Event& event, std::string_view subject,
            std::string_view message);

  const Settings& settings_;
  Channels& channels_;
};

}  // namespace spillway
