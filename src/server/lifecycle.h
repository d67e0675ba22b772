#pragma once

#include <string>

#include "config/settings.h"

namespace spillway {

// Tells whoever started the process how it fares: a shell, an init script, systemd or upstart.
// A process has one.
class Lifecycle {
 public:
  // Under `daemonize` it forks, so there may be no other thread yet, and only the child returns.
  // The parent exits: with 0 when the child is `ready`, or with 1 if it ends first.
  explicit Lifecycle(const Settings& settings);

  // Writes `pidfile`, which std::quick_exit removes. A server that is refused its port or its
  // `dir` never gets here, and so leaves the running one's file alone.
  void ready() const;
  void stopping() const;

 private:
  const Supervisor supervisor_;
  const std::string pidfile_;
  // The pipe that the parent waits on, or -1.
  const int parent_;
};

}  // namespace spillway
