#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "config/settings.h"
#include "server/addresses.h"

namespace spillway {

// Listens on the `bind` addresses and the Unix socket from the moment it is made, so that clients
// queue up during recovery instead of being refused.
class Listener {
 public:
  using OnAccept = std::function<void(Socket, PortKind)>;

  // Throws SettingError, naming the address.
  Listener(asio::io_context& io, const Settings& settings);
  ~Listener() { close(); }

  void start(OnAccept on_accept);
  // Moves to other TCP addresses and ports. Throws SettingError, and then listens as before.
  void rebind(const Settings& settings);
  // Also removes the Unix socket's file.
  void close();

 private:
  struct Port;
  using Ports = std::vector<std::shared_ptr<Port>>;

  void reopen(int backlog);
  void accept_next(const std::shared_ptr<Port>& port);

  asio::io_context& io_;
  Ports tcp_ports_;
  std::shared_ptr<Port> unix_port_;
  std::string unix_path_;
  OnAccept on_accept_;
};

}  // namespace spillway
