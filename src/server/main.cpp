#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <memory>

#include "config/load_settings.h"
#include "engine/logging.h"
#include "keyspace/allocator.h"
#include "server/lifecycle.h"
#include "server/server.h"
#include "server/startup_notes.h"
#include "spillway/text.h"
#include "storage/file/disk_reserve.h"

namespace spillway {
namespace {

constexpr const char* kUsage = R"(Usage: spillway-server [redis.conf] [--name value ...]

Any setting of the config file can follow as an option; docs/settings.md lists them.

Examples:
  spillway-server --dir /var/lib/spillway --maxmemory 4gb
  spillway-server /etc/spillway.conf --port 7000 --appendfsync everysec)";

class UsageFormatter final : public CLI::Formatter {
 public:
  std::string make_usage(const CLI::App*, std::string) const override {
    return std::string("\n") + kUsage + "\n";
  }
};

Settings read_settings(const std::vector<std::string>& arguments) {
  Settings settings = load_settings(arguments);
  if (!std::filesystem::is_directory(settings.dir)) {
    throw std::runtime_error("dir " + quote(settings.dir) + " is not a directory: create it first");
  }
  settings.dir = std::filesystem::canonical(settings.dir);
  return settings;
}

// Each client and each file of the store takes a descriptor.
void allow_all_descriptors() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

[[noreturn]] void serve(const Settings& settings) {
  start_logging(settings);
  allow_all_descriptors();
  // A closed terminal or log pipe is no reason to stop.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);
  // A limit on file sizes then fails the write, as a full disk would.
  std::signal(SIGXFSZ, SIG_IGN);
  const Lifecycle lifecycle(settings);
  log_startup_notes(settings);

  // Until the engine knows that there is room for them.
  allocator::allow_huge_pages(false);
  static const Clock clock;
  static DiskReserve reserve(settings.dir);
  static const std::unique_ptr<FileSystem> files = posix_file_system_with(reserve);
  static Server& server = *new Server(settings, *files, clock);
  server.run([&] { lifecycle.ready(); }, [&] { lifecycle.stopping(); });
  spdlog::info("Stopped");
  std::quick_exit(EXIT_SUCCESS);
}

}  // namespace
}  // namespace spillway

int main(int argc, char** argv) {
  try {
    CLI::App app("Spillway: a durable Redis-protocol database that outgrows memory.");
    app.formatter(std::make_shared<spillway::UsageFormatter>());
    app.set_version_flag("-v,--version", "Spillway " SPILLWAY_VERSION);
    app.allow_extras();
    // The settings follow Redis's grammar, in which "-v" can be a value.
    if (argc == 2) CLI11_PARSE(app, argc, argv);
    spillway::serve(spillway::read_settings({argv + 1, argv + argc}));
  } catch (const std::exception& error) {
    spillway::report_failure(spillway::with_advice(error));
    std::quick_exit(EXIT_FAILURE);
  }
}
