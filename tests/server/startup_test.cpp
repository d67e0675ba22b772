#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

using testing::AnyOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;

// The addresses that listen on a port, in the kernel's hexadecimal.
std::vector<std::string> listening_addresses(std::uint16_t port) {
  constexpr std::string_view kListening = "0A";
  std::vector<std::string> addresses;
  std::istringstream table(read_file("/proc/net/tcp") + read_file("/proc/net/tcp6"));
  for (std::string row, local, remote, state, rest;
       std::getline(table >> row >> local >> remote >> state, rest);) {
    if (state == kListening && local.ends_with(fmt::format(":{:04X}", port))) {
      addresses.push_back(local.substr(0, local.find(':')));
    }
  }
  return addresses;
}

std::string setting(const ServerProcess& server, const std::string& name) {
  return SocketClient(server.port()).run_words({"CONFIG", "GET", name}).texts().at(1);
}

void expect_refusal(const Exit& exit, const std::string& message) {
  EXPECT_EQ(exit.code, 1);
  EXPECT_THAT(exit.output, HasSubstr(message));
}

class StartupTest : public testing::Test {
 protected:
  CommandLine command(std::string_view options = "") const {
    return spillway_command(directory_.path(), options);
  }
  CommandLine with_config(std::string_view text, std::string_view options = "") const {
    write_file(config_, text);
    CommandLine words = command(options);
    words.insert(words.begin() + 1, config_);
    return words;
  }

  TempDirectory directory_;
  const std::string config_ = directory_ / "redis.conf";
};

TEST_F(StartupTest, DefaultsAreSafe) {
  const ServerProcess server(command());
  const std::vector<std::string> addresses = listening_addresses(server.port());
  EXPECT_THAT(addresses, Contains("0100007F"));
  EXPECT_THAT(addresses, Each(AnyOf("0100007F", "00000000000000000000000001000000")));
  EXPECT_EQ(setting(server, "protected-mode"), "yes");
  EXPECT_EQ(setting(server, "appendonly"), "yes");
  EXPECT_EQ(setting(server, "appendfsync"), "always");
  EXPECT_TRUE(SocketClient(server.port()).run("DEBUG SPILL").is_error());
}

TEST_F(StartupTest, OptionsOverrideTheConfigFile) {
  const ServerProcess server(with_config(
      "# A comment\r\n\r\nMaxMemory 100mb\r\nappendfsync no\r\nbind 127.0.0.1\r\ndatabases 2\r\n",
      "--appendfsync everysec"));
  EXPECT_EQ(setting(server, "maxmemory"), "104857600");
  EXPECT_EQ(setting(server, "appendfsync"), "everysec");
  EXPECT_THAT(listening_addresses(server.port()), testing::ElementsAre("0100007F"));
  EXPECT_EQ(SocketClient(server.port()).run("SELECT 2"),
            Reply::error("ERR DB index is out of range"));
}

TEST_F(StartupTest, BadSettingIsNamedAndNothingIsCreated) {
  const std::pair<std::string, std::string> cases[] = {
      {"--no-such-setting 1", "no-such-setting"},
      {"--maxmemory lots", "argument must be a memory value"},
      {"--appendfsync sometimes", "must be one of the following"},
      {"--requirepass secret", "requirepass"},
      {"--dir " + directory_ / "missing", "missing"},
  };
  for (const auto& [options, message] : cases) {
    expect_refusal(run_refused_server(command(options)), message);
  }
  EXPECT_TRUE(std::filesystem::is_empty(directory_.path()));
}

TEST_F(StartupTest, BadConfigFileIsNamedWithItsLine) {
  const CommandLine words = with_config("maxmemory 1gb\n\nappendonly maybe\n");
  const Exit exit = run_refused_server(words);
  expect_refusal(exit, config_);
  expect_refusal(exit, "line 3");
  std::filesystem::remove(config_);
  expect_refusal(run_refused_server(words), "cannot open the config file");
}

TEST_F(StartupTest, PortInUseIsRefusedAndNothingIsCreated) {
  const TempDirectory other;
  const ServerProcess first(spillway_command(other.path()));
  const std::string port = std::to_string(first.port());
  expect_refusal(Process(command("--port " + port)).wait(), port + ": Address already in use");
  EXPECT_TRUE(std::filesystem::is_empty(directory_.path()));
}

TEST_F(StartupTest, SecondServerOnOneDirectoryIsRefused) {
  ServerProcess first(command());
  SocketClient client(first.port());
  client.run("INCR n");
  expect_refusal(run_refused_server(command()), "is in use by another Spillway");
  EXPECT_EQ(client.run("INCR n"), Reply::integer(2));
  first.stop(SIGKILL);
  EXPECT_EQ(SocketClient(ServerProcess(command()).port()).run("GET n"), Reply::bulk("2"));
}

TEST_F(StartupTest, FewerDatabasesThanHoldDataAreRefused) {
  for (const int signal : {SIGKILL, SIGINT}) {
    ServerProcess server(command());
    SocketClient client(server.port());
    client.run("SELECT 9");
    EXPECT_EQ(client.run("INCR n"), Reply::integer(signal == SIGKILL ? 1 : 2));
    EXPECT_EQ(server.stop(signal).code, signal == SIGKILL ? 128 + SIGKILL : 0);
    expect_refusal(run_refused_server(command("--databases 4")), "spillway-server: ");
  }
}

TEST_F(StartupTest, FailureIsAlsoInTheLogFile) {
  write_file(directory_ / "appendonly.aof", "*1\r\n$8\r\nFLUSHALL\r\n");
  expect_refusal(run_refused_server(command("--logfile log.txt")), "appendonly.aof is Redis's");
  EXPECT_THAT(read_file(directory_ / "log.txt"), HasSubstr("appendonly.aof is Redis's"));
}

TEST_F(StartupTest, HelpAndVersionStartNoServer) {
  for (const auto& [option, text] : {std::pair{"--help", "Usage"}, {"--version", "Spillway "}}) {
    const Exit exit = Process({command().front(), option}).wait();
    EXPECT_EQ(exit.code, 0);
    EXPECT_THAT(exit.output, HasSubstr(text));
  }
}

}  // namespace
}  // namespace spillway
