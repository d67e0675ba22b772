#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "commands/command_spec.h"
#include "config/settings.h"

namespace spillway {

class Dialer;
class PinControl;
class ReplicationControl;
class SaveControl;
class Unit;
struct MemoryFigures;
struct Session;

// What commands may ask of the server around them. A refusal is thrown as a CommandError.
class ServerControl {
 public:
  virtual ~ServerControl() = default;

  // Puts changed settings into effect, all or none.
  virtual void reconfigure(const Settings& settings) = 0;
  virtual void reset_statistics() = 0;
  // INFO's text for the sections named, in lower case. None means the default ones.
  virtual std::string info(const std::vector<std::string>& sections, Unit& unit) = 0;
  virtual MemoryFigures measure_memory(Unit& unit) = 0;

  // The error for a command with these flags that the server's state rules out, such as a write
  // while the disk is short.
  virtual std::optional<std::string> refusal(const Session& session, Flag flags) = 0;
  // For a command that overruns its time, while it holds no key: answers the requests that other
  // clients have sent, with `error` unless they are allowed then. If the server is to stop, the
  // process ends here, and the command leaves no trace.
  virtual void serve_others(std::string_view error) = 0;
  // The name that a command's row has, given the one that users know it by. Nothing for a name that
  // `rename-command` has taken away.
  virtual std::optional<std::string_view> true_name(std::string_view name) = 0;

  virtual ReplicationControl& replication() = 0;
  // Sends a command that is not logged to the replicas.
  virtual void pass_on(const Arguments& args) = 0;

  // For connections to other servers.
  virtual std::unique_ptr<Dialer> dial() = 0;

  virtual PinControl& pinning() = 0;
  virtual SaveControl& saving() = 0;
  // Saves before it returns if `wanted`, which takes the place of the save at the stop. False if
  // that failed.
  virtual bool save_before_stop(bool wanted) = 0;
  // Saves, and replaces the data with what it reads back.
  virtual void reload() = 0;
  // Starts to write a new base file in the background.
  virtual void rewrite_base() = 0;
  // Checkpoints and empties the hot set before it returns.
  virtual void spill_everything() = 0;
  virtual void enable_active_expiry(bool enabled) = 0;
  // The server stops in good order, and runs no command after this one. Unless it is `urgent`, its
  // replicas get time to catch up.
  virtual void shut_down(bool urgent) = 0;
};

}  // namespace spillway
