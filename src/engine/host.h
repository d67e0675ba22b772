#pragma once

#include <memory>

#include "config/settings.h"
#include "spillway/dialer.h"

namespace spillway {

// What the engine needs of whoever owns the sockets.
class Host {
 public:
  // Asks for a turn. Any thread may call.
  virtual void request_turn() = 0;
  // Serves the sockets that are ready, from inside a command. False if the server is to stop.
  virtual bool poll() = 0;
  // Before settings change. Throws CommandError, and then has changed nothing.
  virtual void reconfigure(const Settings& next) = 0;
  // For connections to other servers.
  virtual std::unique_ptr<Dialer> dialer() = 0;

 protected:
  ~Host() = default;
};

}  // namespace spillway
