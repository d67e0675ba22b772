#include "server/reception.h"

#include <fmt/ostream.h>
#include <spdlog/spdlog.h>

#include <asio/steady_timer.hpp>
#include <memory>
#include <string>
#include <utility>

#include "commands/access/access_control.h"
#include "commands/sessions.h"
#include "server/connection.h"
#include "server/server.h"

namespace spillway {
namespace {

constexpr std::string_view kProtectedModeError =
    "-DENIED Spillway is running in protected mode and the default user has no password, so it "
    "accepts connections only from the loopback interface and its Unix socket. To serve other "
    "hosts, set a password with 'requirepass', or send 'CONFIG SET requirepass <password>' from "
    "this host. On a network that you trust, 'protected-mode no' lets anyone in.\r\n";
constexpr std::string_view kTooManyClientsError = "-ERR max number of clients reached\r\n";

struct Handshake {
  Handshake(Transport client, std::size_t& count)
      : transport(std::move(client)), timer(transport.executor()), under_way(count) {
    ++under_way;
  }
  Handshake(const Handshake&) = delete;
  Handshake& operator=(const Handshake&) = delete;
  ~Handshake() { --under_way; }

  Transport transport;
  asio::steady_timer timer;
  std::size_t& under_way;
};

std::string text_of(const SocketAddress& address) {
  return fmt::to_string(fmt::streamed(to_tcp(address)));
}

void note_departure(const asio::system_error& error) {
  spdlog::debug("A client left as it arrived: {}", error.what());
}

}  // namespace

void Reception::receive(Socket socket, PortKind kind) {
  Engine& engine = server_.engine();
  try {
    socket.non_blocking(true);
    if (kind != PortKind::kUnix) tune_tcp(socket, engine.settings().tcp_keepalive_seconds);
    Transport transport(std::move(socket));
    if (engine.services().sessions->by_id.size() + handshakes_ >= engine.settings().maxclients) {
      // Telling a TLS client why would take the handshake that there is no room for.
      return turn_away(transport, kind == PortKind::kTls ? "" : kTooManyClientsError);
    }
    kind == PortKind::kTls ? shake_hands(std::move(transport)) : admit(std::move(transport), kind);
  } catch (const asio::system_error& error) {
    note_departure(error);
  }
}

void Reception::shake_hands(Transport transport) {
  const auto handshake = std::make_shared<Handshake>(std::move(transport), handshakes_);
  handshake->timer.expires_after(kHandshakeTimeMax);
  handshake->timer.async_wait([watched = std::weak_ptr(handshake)](const asio::error_code&) {
    if (const std::shared_ptr<Handshake> overdue = watched.lock()) overdue->transport.close();
  });
  handshake->transport.start_tls(tls_, std::nullopt, [this, handshake](asio::error_code failed) {
    if (failed == asio::error::operation_aborted) failed = asio::error::timed_out;
    if (failed) {
      // A health check connects and leaves.
      return spdlog::log(failed == asio::error::eof ? spdlog::level::debug : spdlog::level::info,
                         "A TLS handshake failed: {}", handshake->transport.describe(failed));
    }
    try {
      admit(std::move(handshake->transport), PortKind::kTls);
    } catch (const asio::system_error& error) {
      note_departure(error);
    }
  });
}

void Reception::admit(Transport transport, PortKind kind) {
  Engine& engine = server_.engine();
  const Settings& settings = engine.settings();
  AccessControl& access = *engine.services().access;
  const Socket& socket = transport.socket();
  const bool over_unix = kind == PortKind::kUnix;
  const SocketAddress peer = socket.remote_endpoint();
  const bool local = over_unix || to_tcp(peer).address().is_loopback();
  if (settings.protected_mode && !local && access.open_to_all()) {
    return turn_away(transport, kProtectedModeError);
  }

  const std::string address = over_unix ? settings.unixsocket + ":0" : text_of(peer);
  const std::string local_address = over_unix ? address : text_of(socket.local_endpoint());
  const bool by_certificate =
      kind == PortKind::kTls && settings.tls_auth_clients_user == CertificateUser::kCommonName;
  const std::optional<std::string> user =
      by_certificate ? transport.tls()->peer_common_name() : std::nullopt;

  const auto connection = std::make_shared<Connection>(server_, std::move(transport));
  Session& session = connection->session;
  session.local = local;
  session.unix_socket = over_unix;
  session.address = address;
  session.local_address = local_address;
  engine.admit(*connection);
  if (user) access.vouch_for(session, *user);
  connection->resume();
}

void Reception::turn_away(Transport& transport, std::string_view error) {
  ++server_.engine().statistics().rejected_connections;
  asio::error_code ignored;
  transport.write_some(error, ignored);
}

}  // namespace spillway
