#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spillway/byte_buffer.h"
#include "spillway/dialer.h"
#include "tools/spillway/command.h"

namespace spillway::tool {

struct ServerOptions {
  std::vector<Option> options();
  bool names_server() const { return host || port || socket; }

  std::optional<std::string> host;
  std::optional<std::uint64_t> port;
  std::optional<std::string> socket;
  std::optional<std::string> user;
  std::optional<std::string> password;
  bool ask_password = false;
  bool tls = false;
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;
};

// A running server's files, which it keeps as they were for as long as this lives.
class PinnedServer {
 public:
  // Throws if the server cannot be reached, or refuses.
  explicit PinnedServer(const ServerOptions& options);

  // The server's `dir`, as it sees it.
  std::string directory;
  std::string folder;
  std::uint64_t log_end = 0;

 private:
  void connect(const ServerOptions& options);
  // Returns the reply, or its elements.
  std::vector<std::string> call(const std::vector<std::string_view>& words);

  std::unique_ptr<Stream> stream_;
  ByteBuffer input_;
};

}  // namespace spillway::tool
