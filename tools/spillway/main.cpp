#include <fcntl.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>
#include <limits>
#include <type_traits>

#include "config/setting_types.h"
#include "keyspace/allocator.h"
#include "spillway/text.h"
#include "tools/spillway/groups.h"
#include "tools/spillway/output.h"

namespace spillway::tool {
namespace {

constexpr int kSucceeded = 0;
constexpr int kFailed = 1;
constexpr int kMisused = 2;

struct Invocation {
  const Command* command = nullptr;
  bool json = false;
};

// CLI11's own conversion would take "-1" for a huge number, and "010" for eight.
std::uint64_t to_count(const std::string& text) {
  return static_cast<std::uint64_t>(
      setting_types::parse_bounded(text, 0, std::numeric_limits<std::int64_t>::max()));
}

void store(std::string& target, const std::string& text) { target = text; }
void store(std::uint64_t& target, const std::string& text) { target = to_count(text); }
void store(ByteCount& target, const std::string& text) {
  target.bytes = setting_types::parse_memory(text, 1, std::numeric_limits<std::int64_t>::max());
}
template <typename Value>
void store(std::optional<Value>& target, const std::string& text) {
  store(target.emplace(), text);
}
template <typename Value>
void store(std::vector<Value>& target, const std::string& text) {
  store(target.emplace_back(), text);
}

void describe(CLI::Option& option, const std::string& initial) {
  option.type_name("TEXT")->default_str(initial);
}
void describe(CLI::Option& option, std::uint64_t initial) {
  option.type_name("N")->default_str(initial == 0 ? "" : std::to_string(initial));
}
void describe(CLI::Option& option, ByteCount initial) {
  option.type_name("SIZE")->default_str(fmt::format("{}mb", initial.bytes >> 20));
}
template <typename Value>
void describe(CLI::Option& option, const std::optional<Value>& /*initial*/) {
  describe(option, Value());
}
template <typename Value>
void describe(CLI::Option& option, const std::vector<Value>& /*initial*/) {
  describe(option, Value());
  option.take_all();
}

void declare(CLI::App& app, const Option& option, bool* target) {
  app.add_flag(option.name, *target, option.help);
}

template <typename Target>
void declare(CLI::App& app, const Option& option, Target* target) {
  const CLI::callback_t take = [target, &option](const CLI::results_t& texts) {
    try {
      for (const std::string& text : texts) store(*target, text);
    } catch (const std::exception& error) {
      throw CLI::ValidationError(option.name, error.what());
    }
    return true;
  };
  CLI::Option& declared = *app.add_option(option.name, take, option.help);
  describe(declared, *target);
  declared.required(option.required);
  if (!option.choices.empty()) declared.transform(CLI::IsMember(option.choices, CLI::ignore_case));
}

void declare(CLI::App& app, const Command& command, Invocation& invocation) {
  if (!command.examples.empty()) {
    app.footer(fmt::format("Examples:\n  {}", fmt::join(command.examples, "\n  ")));
  }
  for (const Option& option : command.options) {
    std::visit([&](auto* target) { declare(app, option, target); }, option.target);
  }
  if (command.report) app.add_flag("--json", invocation.json, "Print the report as JSON");
  if (command.subcommands.empty()) {
    app.callback([&command, &invocation] { invocation.command = &command; });
  }
  app.require_subcommand(0, 1);
  for (const Command& subcommand : command.subcommands) {
    declare(*app.add_subcommand(subcommand.name, subcommand.summary), subcommand, invocation);
  }
}

void prepare_process() {
  // Otherwise a data file could get the number of a closed stream, and the report with it.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  // A limit on file sizes then fails the write, as a full disk would.
  std::signal(SIGXFSZ, SIG_IGN);
  // Each file of a store takes a descriptor.
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  descriptors.rlim_cur = descriptors.rlim_max;
  setrlimit(RLIMIT_NOFILE, &descriptors);
  allocator::allow_huge_pages(false);
  spdlog::set_default_logger(spdlog::stderr_logger_mt("spillway"));
  spdlog::set_pattern("spillway: %v");
  spdlog::set_level(spdlog::level::warn);
}

Report run(const Invocation& invocation) {
  try {
    if (invocation.command->report) return invocation.command->report();
    invocation.command->write();
    return {};
  } catch (const std::exception& error) {
    if (invocation.json) print(Report().add("error", std::string(error.what())).json());
    throw;
  }
}

int parse_and_run(int argc, char** argv) {
  const Command root = {
      .name = "spillway",
      .summary = "Inspects, converts and repairs the files of Spillway, Redis and Valkey.",
      .examples = {"spillway rdb info dump.rdb",
                   "spillway rdb import dump.rdb --dir /var/lib/spillway",
                   "spillway aof check /var/lib/spillway", "spillway rdb dump --help"},
      .subcommands = all_groups()};
  Invocation invocation;
  CLI::App app(root.summary, root.name);
  app.set_version_flag("-v,--version", "Spillway " SPILLWAY_VERSION);
  declare(app, root, invocation);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(text.str());
    return kSucceeded;
  } catch (const CLI::ParseError& error) {
    warn(fmt::format("{} (see --help)", error.what()));
    return kMisused;
  }
  if (invocation.command == nullptr) {
    std::fputs(app.help().c_str(), stderr);
    return kMisused;
  }
  const Report report = run(invocation);
  print(invocation.json ? report.json() : report.text());
  return report.failed() ? kFailed : kSucceeded;
}

}  // namespace
}  // namespace spillway::tool

int main(int argc, char** argv) {
  try {
    spillway::tool::prepare_process();
    return spillway::tool::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    spillway::tool::warn(error.what());
    return spillway::tool::kFailed;
  }
}
