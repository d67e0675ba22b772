#include "support/socket_client.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>

namespace spillway {
namespace {

constexpr std::chrono::seconds kPatience{120};

[[noreturn]] void fail(const char* operation, int error = errno) {
  throw std::system_error(error, std::generic_category(), operation);
}

}  // namespace

SocketClient::SocketClient(std::uint16_t port)
    : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int on = 1;
  const timeval patience{.tv_sec = kPatience.count()};
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return;
  const int error = errno;
  close(socket_);
  fail("connect", error);
}

SocketClient::~SocketClient() { close(socket_); }

void SocketClient::send_bytes(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0 && (errno == EPIPE || errno == ECONNRESET)) throw ConnectionLost();
    if (sent < 0) fail("send");
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

void SocketClient::finish_sending() const { shutdown(socket_, SHUT_WR); }

Reply SocketClient::receive() {
  while (true) {
    std::string_view rest = input_.view();
    if (std::optional<Reply> reply = Reply::take(rest)) {
      input_.consume(input_.size() - rest.size());
      return std::move(*reply);
    }
    if (!read_more()) throw ConnectionLost();
  }
}

std::string SocketClient::receive_rest() {
  while (read_more()) {
  }
  return std::string(std::exchange(input_, {}).view());
}

Reply SocketClient::run_words(const std::vector<std::string>& words) {
  send_bytes(encode_request(words));
  return receive();
}

void SocketClient::await_info(std::string_view section, std::string_view field,
                              std::string_view value) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (run_words({"INFO", std::string(section)}).field(field) != value) {
    if (std::chrono::steady_clock::now() > deadline) fail("await INFO", ETIMEDOUT);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

bool SocketClient::read_more() {
  const std::span<char> room = input_.room(256 * kKiB);
  const ssize_t bytes = TEMP_FAILURE_RETRY(recv(socket_, room.data(), room.size(), 0));
  if (bytes < 0 && errno != ECONNRESET) fail("receive");
  if (bytes <= 0) return false;
  input_.extend(static_cast<std::size_t>(bytes));
  return true;
}

}  // namespace spillway
