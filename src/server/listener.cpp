#include "server/listener.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <asio/steady_timer.hpp>
#include <filesystem>
#include <utility>

#include "config/setting.h"

namespace spillway {

// Whatever it waits for keeps it alive.
struct Listener::Port {
  Port(const ListeningAddress& where, Acceptor listening)
      : address(where), acceptor(std::move(listening)), pause(acceptor.get_executor()) {}

  void close() {
    asio::error_code ignored;
    acceptor.close(ignored);
  }

  ListeningAddress address;
  Acceptor acceptor;
  asio::steady_timer pause;
};

Listener::Listener(asio::io_context& io, const Settings& settings) : io_(io) {
  rebind(settings);
  if (!settings.unixsocket.empty()) {
    unix_path_ = std::filesystem::path(settings.dir) / settings.unixsocket;
    unix_port_ = std::make_shared<Port>(ListeningAddress{.kind = PortKind::kUnix},
                                        listen_on_path(io, unix_path_, settings));
  } else if (settings.port == 0 && settings.tls_port == 0) {
    throw SettingError("port 0 leaves nothing to listen on, without tls-port or unixsocket");
  } else if (tcp_ports_.empty()) {
    throw SettingError("`bind` names no address that this machine has");
  }
}

void Listener::start(OnAccept on_accept) {
  on_accept_ = std::move(on_accept);
  for (const std::shared_ptr<Port>& port : tcp_ports_) accept_next(port);
  if (unix_port_) accept_next(unix_port_);
}

void Listener::rebind(const Settings& settings) {
  Ports dropped = tcp_ports_;
  std::vector<std::pair<std::shared_ptr<Port>, ListeningAddress>> kept;
  std::vector<ListeningAddress> missing;
  for (const ListeningAddress& address : listening_addresses(io_, settings)) {
    const auto same = std::ranges::find(dropped, address.endpoint,
                                        [](const auto& port) { return port->address.endpoint; });
    if (same == dropped.end()) {
      missing.push_back(address);
    } else {
      kept.emplace_back(*same, address);
      dropped.erase(same);
    }
  }

  Ports next;
  try {
    for (const ListeningAddress& address : missing) {
      // A wildcard address and any other cannot share a port.
      for (const std::shared_ptr<Port>& port : dropped) {
        if (port->address.endpoint.port() == address.endpoint.port()) port->close();
      }
      Acceptor acceptor = listen_on(io_, address, settings.tcp_backlog);
      if (acceptor.is_open()) next.push_back(std::make_shared<Port>(address, std::move(acceptor)));
    }
  } catch (const SettingError&) {
    next.clear();
    reopen(settings.tcp_backlog);
    throw;
  }

  for (const std::shared_ptr<Port>& port : dropped) port->close();
  for (const std::shared_ptr<Port>& port : next) accept_next(port);
  for (const auto& [port, address] : kept) {
    port->address = address;
    next.push_back(port);
  }
  tcp_ports_ = std::move(next);
}

void Listener::reopen(int backlog) {
  for (std::shared_ptr<Port>& port : tcp_ports_) {
    if (port->acceptor.is_open()) continue;
    try {
      port = std::make_shared<Port>(port->address, listen_on(io_, port->address, backlog));
      accept_next(port);
    } catch (const SettingError& error) {
      spdlog::error("An address was lost while trying another: {}", error.what());
    }
  }
  std::erase_if(tcp_ports_, [](const auto& port) { return !port->acceptor.is_open(); });
}

void Listener::close() {
  for (const std::shared_ptr<Port>& port : std::exchange(tcp_ports_, {})) port->close();
  if (!unix_port_) return;
  std::error_code ignored;
  std::filesystem::remove(unix_path_, ignored);
  std::exchange(unix_port_, nullptr)->close();
}

void Listener::accept_next(const std::shared_ptr<Port>& port) {
  if (!on_accept_ || !port->acceptor.is_open()) return;
  port->acceptor.async_accept([this, port](const asio::error_code& error, Socket socket) {
    if (!port->acceptor.is_open()) return;
    if (!error) {
      on_accept_(std::move(socket), port->address.kind);
      return accept_next(port);
    }
    // Out of descriptors, most likely. Trying again at once would only spin.
    spdlog::warn("Accepting a client failed: {}", error.message());
    port->pause.expires_after(std::chrono::milliseconds(100));
    port->pause.async_wait([this, port](const asio::error_code&) { accept_next(port); });
  });
}

}  // namespace spillway
