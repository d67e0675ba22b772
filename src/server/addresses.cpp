#include "server/addresses.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <asio/ip/v6_only.hpp>
#include <asio/local/stream_protocol.hpp>
#include <filesystem>
#include <system_error>
#include <utility>

#include "config/setting.h"
#include "spillway/text.h"

namespace spillway {
namespace {

using asio::ip::tcp;

[[noreturn]] void refuse(std::string_view host, std::uint16_t port, const asio::error_code& error) {
  throw SettingError(
      fmt::format("cannot listen on {} port {}: {}", quote(host), port, error.message()));
}

tcp::endpoint resolve(asio::io_context& io, std::string host, std::uint16_t port) {
  if (host == "*") host = "0.0.0.0";
  if (host == "::*") host = "::";
  return *tcp::resolver(io)
              .resolve(host.find(':') == std::string::npos ? tcp::v4() : tcp::v6(), host,
                       std::to_string(port), tcp::resolver::passive)
              .begin();
}

// A server that was killed leaves its socket's file behind. One that still runs keeps it.
void remove_if_abandoned(asio::io_context& io, const std::string& path,
                         const SocketAddress& address) {
  if (!std::filesystem::is_socket(path)) return;
  Socket probe(io, address.protocol());
  probe.non_blocking(true);
  asio::error_code error;
  probe.connect(address, error);
  if (error == asio::error::connection_refused) std::filesystem::remove(path);
}

}  // namespace

std::vector<ListeningAddress> listening_addresses(asio::io_context& io, const Settings& settings) {
  std::vector<ListeningAddress> addresses;
  for (const auto& [port, kind] :
       {std::pair{settings.port, PortKind::kTcp}, {settings.tls_port, PortKind::kTls}}) {
    if (port == 0) continue;
    for (const std::string& word : settings.bind) {
      const bool optional = word.starts_with('-');
      const std::string host = word.substr(optional ? 1 : 0);
      try {
        addresses.push_back({resolve(io, host, port), kind, optional});
      } catch (const asio::system_error& error) {
        if (!optional) refuse(host, port, error.code());
      }
    }
  }
  return addresses;
}

Acceptor listen_on(asio::io_context& io, const ListeningAddress& address, int backlog) {
  const tcp::endpoint& endpoint = address.endpoint;
  try {
    Acceptor acceptor(io, SocketProtocol(endpoint.protocol()));
    acceptor.set_option(Acceptor::reuse_address(true));
    if (endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only(true));
    acceptor.bind(endpoint);
    acceptor.listen(backlog);
    return acceptor;
  } catch (const asio::system_error& error) {
    if (address.optional && error.code() != asio::error::address_in_use) return Acceptor(io);
    refuse(endpoint.address().to_string(), endpoint.port(), error.code());
  }
}

Acceptor listen_on_path(asio::io_context& io, const std::string& path, const Settings& settings) {
  try {
    const SocketAddress address = asio::local::stream_protocol::endpoint(path);
    remove_if_abandoned(io, path, address);
    Acceptor acceptor(io, address.protocol());
    acceptor.bind(address);
    // Nobody can connect before `listen`.
    if (settings.unixsocket_permissions != 0) {
      std::filesystem::permissions(
          path, static_cast<std::filesystem::perms>(settings.unixsocket_permissions));
    }
    acceptor.listen(settings.tcp_backlog);
    return acceptor;
  } catch (const std::system_error& error) {
    throw SettingError(
        fmt::format("cannot listen on Unix socket {}: {}", quote(path), error.code().message()));
  }
}

// The HTTP library takes no names of hosts, and would not say why it cannot listen.
tcp::endpoint metrics_address(asio::io_context& io, const Settings& settings) {
  // To the resolver, that would stand for every address.
  if (settings.metrics_bind.empty()) throw SettingError("metrics-bind names no address");
  try {
    tcp::endpoint endpoint = resolve(io, settings.metrics_bind, settings.metrics_port);
    listen_on(io, {.endpoint = endpoint}, settings.tcp_backlog);
    return endpoint;
  } catch (const asio::system_error& error) {
    refuse(settings.metrics_bind, settings.metrics_port, error.code());
  }
}

std::string describe_ports(const Settings& settings) {
  std::vector<std::string> ports;
  if (!settings.bind.empty()) {
    if (settings.port != 0) ports.push_back(fmt::format("port {}", settings.port));
    if (settings.tls_port != 0) ports.push_back(fmt::format("TLS port {}", settings.tls_port));
  }
  if (!settings.unixsocket.empty()) ports.push_back("Unix socket " + quote(settings.unixsocket));
  return ports.empty() ? "no port" : absl::StrJoin(ports, " and ");
}

}  // namespace spillway
