#pragma once

#include <sys/types.h>

#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/temp_directory.h"

// Other programs, run by a test. Whatever waits here throws, with the program's output, if that
// takes far too long.
namespace spillway {

// A program, by its path or by its name on PATH, and then its arguments.
using CommandLine = std::vector<std::string>;

struct Exit {
  // As in a shell: 128 plus its number if a signal ended the program.
  int code = 0;
  // Standard output and standard error together.
  std::string output;
};

// It is killed when this is destroyed, or when the thread that started it ends.
class Process {
 public:
  explicit Process(const CommandLine& command, std::string_view input = "");
  ~Process();

  pid_t id() const { return id_; }
  std::string output() const { return read_file(scratch_ / "output"); }
  // Throws if the program ends without having printed `text`.
  void await_output(std::string_view text);
  Exit wait();
  Exit stop(int signal = SIGTERM);

 private:
  bool ended();

  TempDirectory scratch_;
  pid_t id_ = 0;
  std::optional<int> code_;
};

// A loopback port that the kernel gives to nobody else, but that a server may still listen on.
class ReservedPort {
 public:
  ReservedPort();
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;
  ~ReservedPort();

  std::uint16_t port() const { return port_; }

 private:
  int socket_;
  std::uint16_t port_ = 0;
};

// Spillway, Redis or Valkey on a port of its own. It has loaded its data by the time it is made,
// which it must say on the console.
class ServerProcess : public ReservedPort, public Process {
 public:
  explicit ServerProcess(const CommandLine& command);
};

// Runs a server that is expected not to start.
Exit run_refused_server(const CommandLine& command);

// These serve `directory` on loopback. `options` are in redis-cli's quoting.
CommandLine spillway_command(const std::string& directory, std::string_view options = "");
CommandLine redis_command(const std::string& directory, std::string_view options = "",
                          const std::string& program = "redis-server");

// The server of "redis" or "valkey" in $SPILLWAY_PEERS, or nothing if that is not set.
std::optional<std::string> peer_server(std::string_view peer);

}  // namespace spillway
