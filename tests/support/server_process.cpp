#include "support/server_process.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <system_error>
#include <thread>

#include "support/reply.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

template <typename Condition>
void await(const Process& process, Condition done) {
  const auto deadline = std::chrono::steady_clock::now() + 120s;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("gave up waiting for a program that printed:\n" + process.output());
    }
    std::this_thread::sleep_for(2ms);
  }
}

CommandLine with_options(CommandLine command, std::string_view options) {
  for (const std::string& word : words_of(options)) command.push_back(word);
  return command;
}

CommandLine on_port(const CommandLine& command, std::uint16_t port) {
  return with_options(command, "--port " + std::to_string(port));
}

}  // namespace

Process::Process(const CommandLine& command, std::string_view input) {
  const std::string input_path = scratch_ / "input";
  const std::string output_path = scratch_ / "output";
  const std::string complaint = "cannot run " + command.front() + "\n";
  write_file(input_path, input);
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  id_ = fork();
  if (id_ < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (id_ > 0) return;
  // A test that crashes must leave no server behind, which posix_spawn cannot arrange.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(open(input_path.c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(output_path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDOUT_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  execvp(words.front(), words.data());
  std::ignore = write(STDERR_FILENO, complaint.data(), complaint.size());
  _exit(127);
}

Process::~Process() {
  if (code_) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::await_output(std::string_view text) {
  const auto printed = [&] { return output().find(text) != std::string::npos; };
  await(*this, [&] { return ended() || printed(); });
  if (!printed()) throw std::runtime_error("a program ended early, and printed:\n" + output());
}

Exit Process::wait() {
  await(*this, [this] { return ended(); });
  return {*code_, output()};
}

Exit Process::stop(int signal) {
  if (!ended()) kill(id_, signal);
  return wait();
}

bool Process::ended() {
  int status = 0;
  if (!code_ && waitpid(id_, &status, WNOHANG) == id_) {
    code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return code_.has_value();
}

// Sockets with SO_REUSEADDR may share a port as long as only one of them listens.
ReservedPort::ReservedPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const int on = 1;
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  if (setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(socket_, reinterpret_cast<sockaddr*>(&address), size) != 0 ||
      getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot reserve a port");
  }
  port_ = ntohs(address.sin_port);
}

ReservedPort::~ReservedPort() { close(socket_); }

ServerProcess::ServerProcess(const CommandLine& command) : Process(on_port(command, port())) {
  await_output("Ready to accept connections");
}

Exit run_refused_server(const CommandLine& command) {
  const ReservedPort reserved;
  return Process(on_port(command, reserved.port())).wait();
}

CommandLine spillway_command(const std::string& directory, std::string_view options) {
  return with_options({SPILLWAY_SERVER_PATH, "--dir", directory}, options);
}

CommandLine redis_command(const std::string& directory, std::string_view options,
                          const std::string& program) {
  return with_options({program, "--dir", directory, "--bind", "127.0.0.1", "--save", ""}, options);
}

std::optional<std::string> peer_server(std::string_view peer) {
  const char* peers = std::getenv("SPILLWAY_PEERS");
  if (peers == nullptr || *peers == '\0') return std::nullopt;
  return std::string(peers) + "/" + std::string(peer) + "/bin/redis-server";
}

}  // namespace spillway
