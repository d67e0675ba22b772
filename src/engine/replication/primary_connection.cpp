#include "engine/replication/primary_connection.h"

#include "spillway/resp/encoding.h"

namespace spillway {

void PrimaryConnection::connect(const std::string& host, std::uint16_t port) {
  stream_.connect(host, port, timeout_);
  progress.connected = true;
  excuse_silence();
}

void PrimaryConnection::send(const std::vector<std::string_view>& words) {
  ByteBuffer request;
  resp::append_command(request, words);
  stream_.write(request.view(), timeout_);
}

bool PrimaryConnection::receive(std::chrono::milliseconds time) {
  const std::size_t bytes = stream_.read(input.room(256 * kKiB), time);
  input.extend(bytes);
  const Instant now = std::chrono::steady_clock::now();
  if (bytes > 0) progress.heard_at = now;
  if (now - progress.heard_at.load() > timeout_) {
    throw NetworkError("it has been silent for longer than repl-timeout");
  }
  return bytes > 0;
}

std::string PrimaryConnection::read_line() {
  constexpr std::size_t kLineBytesMax = 4 * kKiB;
  while (true) {
    const std::size_t end = input.view().substr(0, kLineBytesMax).find('\n');
    if (end == std::string_view::npos) {
      if (input.size() >= kLineBytesMax) throw NetworkError("it does not speak Redis's protocol");
      receive();
      continue;
    }
    std::string line(input.view().substr(0, end));
    input.consume(end + 1);
    if (line.ends_with('\r')) line.pop_back();
    if (!line.empty()) return line;
  }
}

}  // namespace spillway
