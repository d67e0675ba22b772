#pragma once

#include <stdexcept>
#include <string_view>

namespace spillway {

// A file could not be read or written, or holds what it should not. The message names the file.
class StorageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A command is refused. The message is the error reply, starting with its code: "ERR ...".
class CommandError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Bytes that are not RESP. The message is what follows "Protocol error: ".
class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Logs the reason and ends the process at once, leaving the files to the next recovery.
[[noreturn]] void halt(std::string_view reason);

// For what only a bug could break. It stays on in optimised builds.
inline void ensure(bool holds, const char* invariant) {
  if (!holds) [[unlikely]] {
    halt(invariant);
  }
}

}  // namespace spillway
