#pragma once

#include <vector>

#include "commands/command_spec.h"
#include "commands/session.h"

namespace spillway {

// The sessions that have sent MONITOR.
class Monitors {
 public:
  void add(Session& session) {
    session.role = Role::kMonitor;
    sessions_.push_back(&session);
  }
  void remove(const Session& session) { std::erase(sessions_, &session); }
  bool empty() const { return sessions_.empty(); }

  // Sends each a line for a command of `sender`'s, without its secrets.
  void show(const Session& sender, const CommandSpec& spec, const Arguments& args,
            bool from_script) const;

 private:
  std::vector<Session*> sessions_;
};

}  // namespace spillway
