#include "server/server.h"

#include <fmt/ostream.h>
#include <netinet/tcp.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <asio/post.hpp>
#include <csignal>
#include <memory>
#include <utility>

#include "commands/access/access_control.h"
#include "commands/sessions.h"
#include "server/connection.h"

namespace spillway {
namespace {

constexpr std::string_view kProtectedModeError =
    "-DENIED Spillway is running in protected mode and has no password, so it accepts connections "
    "only from the loopback interface. To serve other hosts on a network that you trust, start it "
    "with '--protected-mode no', or send 'CONFIG SET protected-mode no' from this host.\r\n";
constexpr std::string_view kTooManyClientsError = "-ERR max number of clients reached\r\n";

// A silent peer is probed after `seconds`, and dropped after as long again.
void keep_alive(Socket& socket, int seconds) {
  if (seconds == 0) return;
  for (const auto& [option, value] : {std::pair{TCP_KEEPIDLE, seconds},
                                      {TCP_KEEPINTVL, std::max(seconds / 3, 1)},
                                      {TCP_KEEPCNT, 3}}) {
    setsockopt(socket.native_handle(), IPPROTO_TCP, option, &value, sizeof value);
  }
  socket.set_option(Socket::keep_alive(true));
}

}  // namespace

Server::Server(const Settings& settings, FileSystem& files, const Clock& clock)
    : listener_(io_, settings), engine_(settings, files, clock, *this) {}

void Server::run(const std::function<void()>& on_ready, const std::function<void()>& on_stopping) {
  signals_.add(SIGTERM);
  signals_.add(SIGINT);
  signals_.async_wait([this](const asio::error_code&, int) { io_.stop(); });
  listener_.start([this](Socket socket) { admit(std::move(socket)); });
  tick();
  spdlog::info("Ready to accept connections on port {}", engine_.settings().port);
  on_ready();
  io_.run();

  on_stopping();
  spdlog::info("Checkpointing before stopping");
  engine_.close();
}

void Server::request_turn() {
  if (turn_requested_.load() || turn_requested_.exchange(true)) return;
  asio::post(io_, [this] {
    turn_requested_ = false;
    if (engine_.take_turn()) request_turn();
    if (engine_.shutting_down()) io_.stop();
  });
}

// asio lets `poll`, unlike `run`, be called from a handler.
bool Server::poll() {
  // Handlers post one another, so a busy socket would keep it from ever returning.
  constexpr int kHandlersMax = 1024;
  for (int handlers = 0; handlers < kHandlersMax && io_.poll_one() > 0;) ++handlers;
  return !io_.stopped();
}

void Server::tick() {
  request_turn();
  ticker_.expires_after(Engine::kTickPeriod);
  ticker_.async_wait([this](const asio::error_code&) { tick(); });
}

void Server::admit(Socket socket) {
  const Settings& settings = engine_.settings();
  try {
    socket.non_blocking(true);
    const bool local = socket.remote_endpoint().address().is_loopback();
    const bool full = engine_.services().sessions->by_id.size() >= settings.maxclients;
    if (full || (settings.protected_mode && !local && engine_.services().access->open_to_all())) {
      ++engine_.statistics().rejected_connections;
      socket.write_some(asio::buffer(full ? kTooManyClientsError : kProtectedModeError));
      return;
    }
    socket.set_option(asio::ip::tcp::no_delay(true));
    keep_alive(socket, settings.tcp_keepalive_seconds);

    const std::string address = fmt::to_string(fmt::streamed(socket.remote_endpoint()));
    const std::string local_address = fmt::to_string(fmt::streamed(socket.local_endpoint()));
    const auto connection = std::make_shared<Connection>(*this, std::move(socket));
    connection->session.local = local;
    connection->session.address = address;
    connection->session.local_address = local_address;
    engine_.admit(*connection);
    connection->resume();
  } catch (const asio::system_error& error) {
    spdlog::debug("A client left as it arrived: {}", error.what());
  }
}

}  // namespace spillway
