#include "commands/services.h"

#include "commands/access/access_control.h"
#include "commands/activity/activity.h"
#include "commands/client/tracking.h"
#include "commands/pubsub/channels.h"
#include "commands/pubsub/keyspace_events.h"
#include "commands/scripting/scripts.h"
#include "commands/sessions.h"

namespace spillway {

Services::Services(const Settings& live_settings, const Clock& time, FileSystem& file_system,
                   ServerControl& control)
    : settings(live_settings),
      clock(time),
      files(file_system),
      server(control),
      sessions(std::make_unique<Sessions>()),
      activity(std::make_unique<Activity>(*this)),
      access(std::make_unique<AccessControl>(*this)),
      channels(std::make_unique<Channels>([this] { events->reconfigure(); })),
      events(std::make_unique<KeyspaceEvents>(settings, *channels)),
      tracking(std::make_unique<Tracking>(*sessions, settings)),
      scripts(std::make_unique<Scripts>()) {}

Services::~Services() = default;

void Services::reconfigure(const Settings& previous) const {
  activity->reconfigure();
  access->reconfigure(previous);
  events->reconfigure();
}

void Services::forget(Session& session) const {
  channels->forget(session);
  tracking->disable(session);
  activity->forget(session);
}

}  // namespace spillway
