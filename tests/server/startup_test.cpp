#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "spillway/text.h"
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
  EXPECT_EQ(setting(server, "metrics-port"), "0");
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
      {"--cluster-enabled yes", "no cluster mode"},
      {"--loadmodule rejson.so", "no other module"},
      {"--logfile missing/log", "cannot open logfile"},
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

TEST_F(StartupTest, LogSaysWhatWasRecovered) {
  ServerProcess first(command());
  EXPECT_THAT(first.output(), HasSubstr("The database is empty"));
  SocketClient(first.port()).run("MSET a 1 b 2");
  first.stop();
  EXPECT_THAT(ServerProcess(command()).output(),
              HasSubstr(" s: 2 keys in a store of 0 MiB, then 0 commands from the log"));
}

TEST_F(StartupTest, FailureSaysWhatToDo) {
  const std::pair<std::string, std::string> cases[] = {
      {"--maxmemory lots", "docs/settings.md describes each setting"},
      {"--logfile missing/log", "No such file or directory. Correct that"},
      {"--tls-replication yes", "Correct that"},
      {"--aclfile missing", "Correct that"},
  };
  for (const auto& [options, advice] : cases) {
    expect_refusal(run_refused_server(command(options)), advice);
  }
  CommandLine few_files = command();
  few_files.insert(few_files.begin(), {"prlimit", "--nofile=10"});
  expect_refusal(run_refused_server(few_files), "Raise the limit on open files");
}

TEST_F(StartupTest, FailureIsAlsoInTheLogFile) {
  write_file(directory_ / "appendonly.aof", "no command");
  expect_refusal(run_refused_server(command("--logfile log.txt")), "appendonly.aof is damaged");
  EXPECT_THAT(read_file(directory_ / "log.txt"), HasSubstr("appendonly.aof is damaged"));
}

TEST_F(StartupTest, SettingsThatMeanSomethingElseHereAreLogged) {
  const ServerProcess server(
      with_config("hz 10\nappendonly no\nappendfsync everysec\nhz 20\nio-threads 4"));
  EXPECT_THAT(server.output(), HasSubstr("have no effect in Spillway: hz, io-threads\n"));
  EXPECT_THAT(server.output(), HasSubstr("appendonly no: every write is still logged"));
  EXPECT_THAT(server.output(), HasSubstr("appendfsync everysec: "));
  EXPECT_EQ(setting(server, "hz"), "20");
}

TEST_F(StartupTest, RedisStockFileStartsTheServer) {
  const char* peers = std::getenv("SPILLWAY_PEERS");
  if (peers == nullptr || *peers == '\0') GTEST_SKIP() << "SPILLWAY_PEERS is not set";
  const ServerProcess server(with_config(read_file(std::string(peers) + "/redis/etc/redis.conf"),
                                         "--daemonize no --pidfile '' --logfile ''"));
  EXPECT_EQ(setting(server, "appendonly"), "no");
}

TEST_F(StartupTest, EachSettingOfRedisAndValkeyIsKnownAndTakesItsValue) {
  for (const char* name : {"redis", "valkey"}) {
    const std::optional<std::string> program = peer_server(name);
    if (!program) GTEST_SKIP() << "SPILLWAY_PEERS is not set";
    const TempDirectory theirs;
    const ServerProcess peer(redis_command(theirs.path(), "", *program));
    const std::vector<std::string> pairs = SocketClient(peer.port()).run("CONFIG GET *").texts();
    std::string text;
    for (std::size_t index = 0; index < pairs.size(); index += 2) {
      text += fmt::format("{} {}\n", pairs[index], quote(pairs[index + 1]));
    }
    EXPECT_EQ(setting(ServerProcess(with_config(text)), "appendfsync"), "everysec") << name;
  }
}

TEST_F(StartupTest, RewriteKeepsTheModeAndTheLinkAndOutlivesARestart) {
  namespace fs = std::filesystem;
  const CommandLine words = with_config("# Mine\nmaxclients 50\n");
  const std::string target = directory_ / "target.conf";
  fs::rename(config_, target);
  fs::create_symlink(target, config_);
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  ServerProcess server(words);
  SocketClient client(server.port());
  EXPECT_EQ(client.run("CONFIG SET maxclients 60 masterauth 'a b'"), Reply::ok());
  EXPECT_EQ(client.run("CONFIG REWRITE"), Reply::ok());
  const std::string rewritten = read_file(target);
  EXPECT_THAT(rewritten, testing::StartsWith("# Mine\nmaxclients 60\n"));
  EXPECT_TRUE(fs::is_symlink(config_));
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_read | fs::perms::owner_write);

  write_file(target, "maxclinets 1\n");
  EXPECT_THAT(client.run("CONFIG REWRITE").text, HasSubstr("line 1"));
  EXPECT_EQ(read_file(target), "maxclinets 1\n");
  write_file(target, rewritten);
  server.stop();
  EXPECT_EQ(setting(ServerProcess(words), "masterauth"), "a b");
}

TEST_F(StartupTest, ProtectedSettingsMayBeOpenedButDirStaysFixed) {
  const ServerProcess server(command("--enable-protected-configs local"));
  SocketClient client(server.port());
  EXPECT_EQ(client.run("CONFIG SET dbfilename other.rdb"), Reply::ok());
  EXPECT_THAT(client.run("CONFIG SET dir .").text, HasSubstr("cannot move its files"));
  EXPECT_EQ(client.run("CONFIG REWRITE"),
            Reply::error("ERR The server is running without a config file"));
}

TEST_F(StartupTest, DaemonIsReadyWhenItsParentExits) {
  const ReservedPort reserved;
  const std::string pidfile = directory_ / "pid";
  const CommandLine words =
      command(fmt::format("--daemonize yes --pidfile pid --port {}", reserved.port()));
  ASSERT_EQ(Process(words).wait().code, 0);
  SocketClient client(reserved.port());
  const std::string pid = client.run("INFO server").field("process_id") + "\n";
  EXPECT_EQ(read_file(pidfile), pid);

  expect_refusal(Process(words).wait(), "Address already in use");
  EXPECT_EQ(read_file(pidfile), pid);
  client.send("SHUTDOWN");
  EXPECT_EQ(client.receive_rest(), "");
}

TEST_F(StartupTest, PidfileGoesAtStopAndOneThatCannotBeWrittenOnlyWarns) {
  ServerProcess server(command("--pidfile pid"));
  EXPECT_EQ(SocketClient(server.port()).run("PING"), Reply::status("PONG"));
  EXPECT_EQ(read_file(directory_ / "pid"), fmt::format("{}\n", server.id()));
  server.stop();
  EXPECT_FALSE(std::filesystem::exists(directory_ / "pid"));

  const Exit exit = ServerProcess(command("--pidfile missing/pid")).stop();
  EXPECT_EQ(exit.code, 0);
  EXPECT_THAT(exit.output, HasSubstr("Cannot write pidfile"));
}

TEST_F(StartupTest, SystemdHearsOfReadinessAndGetsNoDaemon) {
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::string path = directory_ / "notify";
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int systemd = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  ASSERT_EQ(bind(systemd, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
  CommandLine words = command("--supervised auto --daemonize yes");
  words.insert(words.begin(), {"env", "NOTIFY_SOCKET=" + path});
  EXPECT_EQ(ServerProcess(words).stop().code, 0);

  std::string heard;
  char message[256];
  for (ssize_t size = 0; (size = recv(systemd, message, sizeof message, 0)) > 0;) {
    heard.append(message, static_cast<std::size_t>(size));
  }
  close(systemd);
  EXPECT_THAT(heard, testing::ContainsRegex("READY=1.*\n?STOPPING=1"));
}

TEST_F(StartupTest, LogFileThatIsMovedAwayIsStartedAgain) {
  const ReservedPort reserved;
  ASSERT_EQ(
      Process(command(fmt::format("--daemonize yes --logfile log --port {}", reserved.port())))
          .wait()
          .code,
      0);
  std::filesystem::rename(directory_ / "log", directory_ / "log.1");
  SocketClient client(reserved.port());
  EXPECT_EQ(client.run("CONFIG SET hz 20"), Reply::ok());
  EXPECT_THAT(read_file(directory_ / "log.1"), HasSubstr("Ready to accept connections"));
  EXPECT_THAT(read_file(directory_ / "log"), HasSubstr("no effect in Spillway: hz"));
  client.send("SHUTDOWN");
  EXPECT_EQ(client.receive_rest(), "");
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
