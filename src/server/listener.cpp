#include "server/listener.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <asio/ip/v6_only.hpp>
#include <stdexcept>
#include <utility>

#include "spillway/text.h"

namespace spillway {
namespace {

using asio::ip::tcp;

Acceptor listen(asio::io_context& io, std::string host, const Settings& settings) {
  if (host == "*") host = "0.0.0.0";
  if (host == "::*") host = "::";
  const tcp::endpoint endpoint =
      *tcp::resolver(io)
           .resolve(host.find(':') == std::string::npos ? tcp::v4() : tcp::v6(), host,
                    std::to_string(settings.port), tcp::resolver::passive)
           .begin();
  Acceptor acceptor(io, endpoint.protocol());
  acceptor.set_option(Acceptor::reuse_address(true));
  if (endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only(true));
  acceptor.bind(endpoint);
  acceptor.listen(settings.tcp_backlog);
  return acceptor;
}

}  // namespace

Listener::Listener(asio::io_context& io, const Settings& settings) {
  if (settings.port == 0) throw std::runtime_error("port 0 leaves nothing to listen on");
  for (const std::string& address : settings.bind) {
    // A leading "-" marks an address that this machine may not have.
    const bool optional = address.starts_with('-');
    const std::string host = address.substr(optional ? 1 : 0);
    try {
      ports_.push_back({listen(io, host, settings), asio::steady_timer(io)});
    } catch (const asio::system_error& error) {
      if (optional && error.code() != asio::error::address_in_use) continue;
      throw std::runtime_error(fmt::format("cannot listen on {} port {}: {}", quote(host),
                                           settings.port, error.code().message()));
    }
  }
  if (ports_.empty()) throw std::runtime_error("`bind` names no address that this machine has");
}

void Listener::start(std::function<void(Socket)> on_accept) {
  on_accept_ = std::move(on_accept);
  for (Port& port : ports_) accept_next(port);
}

void Listener::accept_next(Port& port) {
  port.acceptor.async_accept([this, &port](const asio::error_code& error, Socket socket) {
    if (!error) {
      on_accept_(std::move(socket));
      return accept_next(port);
    }
    // Out of descriptors, most likely. Trying again at once would only spin.
    spdlog::warn("Accepting a client failed: {}", error.message());
    port.pause.expires_after(std::chrono::milliseconds(100));
    port.pause.async_wait([this, &port](const asio::error_code&) { accept_next(port); });
  });
}

}  // namespace spillway
