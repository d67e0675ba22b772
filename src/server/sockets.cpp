#include "server/sockets.h"

#include <netinet/tcp.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace spillway {

asio::ip::tcp::endpoint to_tcp(const SocketAddress& address) {
  asio::ip::tcp::endpoint endpoint;
  endpoint.resize(address.size());
  std::memcpy(endpoint.data(), address.data(), address.size());
  return endpoint;
}

void tune_tcp(Socket& socket, int keepalive_seconds) {
  socket.set_option(asio::ip::tcp::no_delay(true));
  if (keepalive_seconds == 0) return;
  for (const auto& [option, value] : {std::pair{TCP_KEEPIDLE, keepalive_seconds},
                                      {TCP_KEEPINTVL, std::max(keepalive_seconds / 3, 1)},
                                      {TCP_KEEPCNT, 3}}) {
    setsockopt(socket.native_handle(), IPPROTO_TCP, option, &value, sizeof value);
  }
  socket.set_option(Socket::keep_alive(true));
}

}  // namespace spillway
