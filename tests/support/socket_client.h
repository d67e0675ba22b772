#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "spillway/byte_buffer.h"
#include "support/reply.h"

namespace spillway {

class ConnectionLost : public std::runtime_error {
 public:
  ConnectionLost() : std::runtime_error("the server closed the connection") {}
};

// A blocking connection to a RESP server on loopback. It throws ConnectionLost if the server has
// gone, and std::system_error if the server is silent for far too long.
class SocketClient {
 public:
  explicit SocketClient(std::uint16_t port);
  SocketClient(const SocketClient&) = delete;
  SocketClient& operator=(const SocketClient&) = delete;
  ~SocketClient();

  void send_bytes(std::string_view bytes) const;
  // A line in redis-cli's quoting.
  void send(std::string_view line) const { send_bytes(encode_request(words_of(line))); }
  // Shuts this side of the connection only.
  void finish_sending() const;

  Reply receive();
  // All that is still to come, up to the server's closing of the connection.
  std::string receive_rest();

  Reply run(std::string_view line) { return run_words(words_of(line)); }
  Reply run_words(const std::vector<std::string>& words);
  // Asks INFO until a field of that section has the value.
  void await_info(std::string_view section, std::string_view field, std::string_view value);

 private:
  bool read_more();

  int socket_;
  ByteBuffer input_;
};

}  // namespace spillway
