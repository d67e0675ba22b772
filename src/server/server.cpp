#include "server/server.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <asio/post.hpp>
#include <csignal>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "config/setting_table.h"
#include "server/socket_dialer.h"
#include "spillway/error.h"

namespace spillway {
namespace {

std::vector<std::string_view> changed_settings(const Settings& before, const Settings& after) {
  std::vector<std::string_view> names;
  for (const Setting& row : all_settings()) {
    if (row.get(before) != row.get(after)) names.push_back(row.name);
  }
  return names;
}

[[noreturn]] void refuse(std::string_view setting, std::string_view what, const SettingError& why) {
  throw CommandError(
      fmt::format("ERR CONFIG SET failed (possibly related to argument '{}') - {}: {}", setting,
                  what, why.what()));
}

}  // namespace

Server::Server(const Settings& settings, FileSystem& files, const Clock& clock)
    : tls_(settings),
      listener_(io_, settings),
      metrics_(io_, settings),
      engine_(settings, files, clock, *this) {}

void Server::run(const std::function<void()>& on_ready, const std::function<void()>& on_stopping) {
  signals_.add(SIGTERM);
  signals_.add(SIGINT);
  signals_.async_wait([this](const asio::error_code&, int) {
    engine_.request_stop();
    request_turn();
  });
  listener_.start(
      [this](Socket socket, PortKind kind) { reception_.receive(std::move(socket), kind); });
  metrics_.watch(engine_);
  tick();
  spdlog::info("Ready to accept connections on {}", describe_ports(engine_.settings()));
  on_ready();
  io_.run();
  outbox_.flush();
  listener_.close();

  on_stopping();
  spdlog::info("Checkpointing before stopping");
  engine_.close();
}

void Server::request_turn() {
  if (turn_requested_.load() || turn_requested_.exchange(true)) return;
  asio::post(io_, [this] {
    turn_requested_ = false;
    outbox_.flush();
    if (engine_.take_turn()) request_turn();
    if (engine_.shutting_down()) io_.stop();
  });
}

// asio lets `poll`, unlike `run`, be called from a handler.
bool Server::poll() {
  // Handlers post one another, so a busy socket would keep it from ever returning.
  constexpr int kHandlersMax = 1024;
  for (int handlers = 0; handlers < kHandlersMax && io_.poll_one() > 0;) ++handlers;
  // The process is about to end without a return from `run`.
  if (engine_.shutting_down()) listener_.close();
  return !engine_.shutting_down();
}

void Server::tick() {
  request_turn();
  ticker_.expires_after(Engine::kTickPeriod);
  ticker_.async_wait([this](const asio::error_code&) { tick(); });
}

void Server::reconfigure(const Settings& next) {
  const std::vector<std::string_view> changed = changed_settings(engine_.settings(), next);
  const auto tls_setting =
      std::ranges::find_if(changed, [](std::string_view name) { return name.starts_with("tls-"); });
  const auto port_setting = std::ranges::find_if(changed, [](std::string_view name) {
    return name == "bind" || name == "port" || name == "tls-port";
  });

  TlsContexts tls = tls_;
  try {
    // Renewed certificates are announced by giving a setting the value that it has.
    if (changed.empty() || tls_setting != changed.end()) tls = TlsContexts(next);
  } catch (const SettingError& error) {
    refuse(changed.empty() ? "tls-cert-file" : *tls_setting, "Unable to update TLS configuration",
           error);
  }
  try {
    if (port_setting != changed.end()) {
      listener_.rebind(next);
      spdlog::info("Now listening on {}", describe_ports(next));
    }
  } catch (const SettingError& error) {
    refuse(*port_setting,
           *port_setting == "bind" ? "Failed to bind to specified addresses"
                                   : "Unable to listen on this port",
           error);
  }
  tls_ = std::move(tls);
}

std::unique_ptr<Dialer> Server::dialer() { return make_socket_dialer(tls_.client); }

}  // namespace spillway
