#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "config/settings.h"
#include "server/sockets.h"

namespace spillway {

enum class PortKind : std::uint8_t { kTcp, kTls, kUnix };

// Somewhere that the settings say to listen.
struct ListeningAddress {
  asio::ip::tcp::endpoint endpoint;
  PortKind kind;
  // This machine may not have it.
  bool optional;
};

// Each `bind` address with `port` and with `tls-port`. Throws SettingError.
std::vector<ListeningAddress> listening_addresses(asio::io_context& io, const Settings& settings);

// Both throw SettingError, naming the address. The first gives a closed acceptor for an optional
// address that this machine does not have.
Acceptor listen_on(asio::io_context& io, const ListeningAddress& address, int backlog);
Acceptor listen_on_path(asio::io_context& io, const std::string& path, const Settings& settings);

// `metrics-bind` with `metrics-port`, which was free a moment ago. Throws SettingError.
asio::ip::tcp::endpoint metrics_address(asio::io_context& io, const Settings& settings);

// Such as "port 6379 and TLS port 6380".
std::string describe_ports(const Settings& settings);

}  // namespace spillway
