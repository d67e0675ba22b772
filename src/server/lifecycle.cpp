#include "server/lifecycle.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <system_error>

#include "spillway/text.h"

namespace spillway {
namespace {

// The one that `wanted` names, if it is there.
Supervisor find_supervisor(Supervisor wanted) {
  using enum Supervisor;
  const auto is_found = [&](Supervisor supervisor, const char* variable) {
    if (wanted != supervisor && wanted != kAuto) return false;
    const bool found = std::getenv(variable) != nullptr;
    if (!found && wanted != kAuto) spdlog::warn("supervised is ignored: {} is not set", variable);
    return found;
  };
  if (is_found(kUpstart, "UPSTART_JOB")) return kUpstart;
  return is_found(kSystemd, "NOTIFY_SOCKET") ? kSystemd : kNo;
}

// Until it is ready the child shares standard error, on which it names the cause of a failure.
[[noreturn]] void await_child(int pipe) {
  char word = 0;
  if (TEMP_FAILURE_RETRY(::read(pipe, &word, 1)) == 1) std::_Exit(EXIT_SUCCESS);
  std::cerr << "spillway-server: the daemon did not start" << std::endl;
  std::_Exit(EXIT_FAILURE);
}

int fork_daemon() {
  int ends[2] = {};
  const pid_t child = ::pipe2(ends, O_CLOEXEC) == 0 ? ::fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot daemonize");
  ::close(ends[child == 0 ? 0 : 1]);
  if (child != 0) await_child(ends[0]);
  ::setsid();
  return ends[1];
}

void release_parent(int pipe) {
  const int nowhere = ::open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nowhere, stream);
  ::close(nowhere);
  if (::write(pipe, "!", 1) != 1) spdlog::debug("The process that started this one has gone");
  ::close(pipe);
}

void write_pidfile(const std::string& path) {
  if (!(std::ofstream(path) << ::getpid() << std::endl)) {
    const std::string cause = std::generic_category().message(errno);
    spdlog::warn("Cannot write pidfile {}: {}", quote(path), cause);
    return;
  }
  static const std::string written = path;
  std::at_quick_exit([] {
    // "/dev/null" is a common way to have none.
    std::error_code ignored;
    if (std::filesystem::is_regular_file(written, ignored)) ::unlink(written.c_str());
  });
}

}  // namespace

Lifecycle::Lifecycle(const Settings& settings)
    : supervisor_(find_supervisor(settings.supervised)),
      pidfile_(settings.pidfile.empty() ? ""
                                        : std::filesystem::path(settings.dir) / settings.pidfile),
      parent_(settings.daemonize && supervisor_ == Supervisor::kNo ? fork_daemon() : -1) {
  if (supervisor_ == Supervisor::kSystemd) sd_notify(0, "STATUS=Recovering");
}

void Lifecycle::ready() const {
  if (!pidfile_.empty()) write_pidfile(pidfile_);
  if (parent_ >= 0) release_parent(parent_);
  if (supervisor_ == Supervisor::kSystemd)
    sd_notify(0, "STATUS=Ready to accept connections\nREADY=1");
  if (supervisor_ == Supervisor::kUpstart) std::raise(SIGSTOP);
}

void Lifecycle::stopping() const {
  if (supervisor_ == Supervisor::kSystemd) sd_notify(0, "STATUS=Checkpointing\nSTOPPING=1");
}

}  // namespace spillway
