#pragma once

#include <asio/steady_timer.hpp>
#include <functional>
#include <list>

#include "config/settings.h"
#include "server/sockets.h"

namespace spillway {

// Listens on the `bind` addresses from the moment it is made, so that clients queue up during
// recovery instead of being refused.
class Listener {
 public:
  // Throws std::runtime_error, naming the address.
  Listener(asio::io_context& io, const Settings& settings);

  void start(std::function<void(Socket)> on_accept);

 private:
  struct Port {
    Acceptor acceptor;
    asio::steady_timer pause;
  };

  void accept_next(Port& port);

  std::list<Port> ports_;
  std::function<void(Socket)> on_accept_;
};

}  // namespace spillway
