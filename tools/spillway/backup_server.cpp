#include "tools/spillway/backup_server.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <stdexcept>

#include "config/load_settings.h"
#include "server/socket_dialer.h"
#include "spillway/resp/encoding.h"
#include "spillway/resp/reply_reader.h"
#include "spillway/text.h"

namespace spillway::tool {
namespace {

constexpr std::chrono::seconds kConnectTime(10);
constexpr std::chrono::minutes kReplyTime(5);

std::optional<std::string> password_of(const ServerOptions& options) {
  if (options.password && !options.ask_password) return options.password;
  const char* const given =
      options.ask_password ? getpass("Password: ") : std::getenv("SPILLWAY_PASSWORD");
  return given != nullptr && *given != '\0' ? std::optional<std::string>(given) : std::nullopt;
}

TlsContext tls_context(const ServerOptions& options) {
  if (!options.tls) return nullptr;
  if (options.ca_file.empty()) throw std::runtime_error("--tls needs --cacert");
  Settings settings = default_settings();
  settings.tls_replication = true;
  settings.tls_ca_cert_file = options.ca_file;
  settings.tls_client_cert_file = options.certificate_file;
  settings.tls_client_key_file = options.key_file;
  return TlsContexts(settings).client;
}

}  // namespace

std::vector<Option> ServerOptions::options() {
  return {
      {.name = "--host", .help = "A running server's address, if not 127.0.0.1", .target = &host},
      {.name = "-p,--port", .help = "Its port, if not 6379", .target = &port},
      {.name = "-s,--socket", .help = "Its Unix socket", .target = &socket},
      {.name = "--user", .help = "A user who may run PINFILES", .target = &user},
      {.name = "-a,--password",
       .help = "The password. Others can see it here, but not in SPILLWAY_PASSWORD",
       .target = &password},
      {.name = "--ask-password",
       .help = "Ask for the password on the terminal",
       .target = &ask_password},
      {.name = "--tls", .help = "Connect with TLS", .target = &tls},
      {.name = "--cacert",
       .help = "The CA that signed the server's certificate",
       .target = &ca_file},
      {.name = "--cert", .help = "A client certificate", .target = &certificate_file},
      {.name = "--key", .help = "That certificate's key", .target = &key_file}};
}

PinnedServer::PinnedServer(const ServerOptions& options) {
  const std::optional<std::string> password = password_of(options);
  connect(options);
  if (options.user) {
    call({"AUTH", *options.user, password.value_or("")});
  } else if (password) {
    call({"AUTH", *password});
  }
  const std::vector<std::string> reply = call({"PINFILES"});
  const std::int64_t end = reply.size() == 3 ? parse_integer(reply[2]).value_or(0) : 0;
  if (end <= 0) throw NetworkError("the server's reply to PINFILES is not Spillway's");
  directory = reply[0];
  folder = reply[1];
  log_end = static_cast<std::uint64_t>(end);
}

void PinnedServer::connect(const ServerOptions& options) {
  constexpr std::uint64_t kDefaultPort = 6379;
  if (!options.tls && !(options.ca_file + options.certificate_file + options.key_file).empty()) {
    throw std::runtime_error("--cacert, --cert and --key need --tls");
  }
  if (options.socket) {
    if (options.host || options.port || options.tls)
      throw std::runtime_error("--socket goes with no --host, --port or --tls");
    stream_ = dial_unix_socket(*options.socket, kConnectTime);
    return;
  }
  const std::uint64_t port = options.port.value_or(kDefaultPort);
  if (port == 0 || port > UINT16_MAX) throw std::runtime_error("--port must be from 1 to 65535");
  stream_ = make_socket_dialer(tls_context(options))->open(options.tls);
  stream_->connect(options.host.value_or("127.0.0.1"), static_cast<std::uint16_t>(port),
                   kConnectTime);
}

std::vector<std::string> PinnedServer::call(const std::vector<std::string_view>& words) {
  constexpr std::size_t kReplyBytesMax = 64 * kKiB;
  ByteBuffer request;
  resp::append_command(request, words);
  stream_->write(request.view(), kReplyTime);
  std::vector<std::string> texts;
  std::size_t received = 0;
  for (std::size_t awaited = 1; awaited > 0;) {
    std::string_view rest = input_.view();
    const std::optional<resp::Token> token = resp::take_token(rest);
    if (!token) {
      const std::size_t bytes = stream_->read(input_.room(4 * kKiB), kReplyTime);
      if (bytes == 0) throw NetworkError(fmt::format("the server does not answer {}", words[0]));
      if ((received += bytes) > kReplyBytesMax)
        throw NetworkError(fmt::format("the server's reply to {} is not Spillway's", words[0]));
      input_.extend(bytes);
      continue;
    }
    if (token->marker == '-')
      throw NetworkError(fmt::format("the server refuses {}: {}", words[0], token->text));
    if (token->marker != '*') texts.emplace_back(token->text);
    awaited += token->children - 1;
    input_.consume(input_.size() - rest.size());
  }
  return texts;
}

}  // namespace spillway::tool
