#pragma once

#include <memory>

#include "config/settings.h"
#include "spillway/clock.h"

namespace spillway {

class AccessControl;
class Activity;
class Channels;
class FileSystem;
class KeyspaceEvents;
class Scripts;
class ServerControl;
class Tracking;
struct Session;
struct Sessions;

// What the commands of all connections share, apart from the data. For the executor alone.
struct Services {
  // Throws SettingError if the users cannot be loaded.
  Services(const Settings& live_settings, const Clock& time, FileSystem& file_system,
           ServerControl& control);
  ~Services();

  // After `settings` have changed.
  void reconfigure(const Settings& previous) const;
  // Ends its subscriptions, tracking and monitoring.
  void forget(Session& session) const;

  const Settings& settings;
  const Clock& clock;
  FileSystem& files;
  ServerControl& server;

  const std::unique_ptr<Sessions> sessions;
  const std::unique_ptr<Activity> activity;
  const std::unique_ptr<AccessControl> access;
  const std::unique_ptr<Channels> channels;
  const std::unique_ptr<KeyspaceEvents> events;
  const std::unique_ptr<Tracking> tracking;
  const std::unique_ptr<Scripts> scripts;
};

}  // namespace spillway
