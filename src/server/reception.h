#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

#include "server/addresses.h"
#include "server/transport.h"

namespace spillway {

class Server;

// Makes a client of each socket that is accepted, or turns it away.
class Reception {
 public:
  static constexpr std::chrono::seconds kHandshakeTimeMax{10};

  // `tls` is the server's current context.
  Reception(Server& server, const TlsContext& tls) : server_(server), tls_(tls) {}

  void receive(Socket socket, PortKind kind);

 private:
  void shake_hands(Transport transport);
  void admit(Transport transport, PortKind kind);
  void turn_away(Transport& transport, std::string_view error);

  Server& server_;
  const TlsContext& tls_;
  // Those under way, which count as clients.
  std::size_t handshakes_ = 0;
};

}  // namespace spillway
