// Unix sockets, ports that move, and TLS, as the real redis-cli meets them.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "server/certificates.h"
#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string cli(const std::string& arguments, std::string_view input = "") {
  return Process(words_of("redis-cli " + arguments), input).wait().output;
}

std::string number(const ReservedPort& port) { return std::to_string(port.port()); }

bool answers(const ReservedPort& port) { return cli("-p " + number(port) + " PING") == "PONG\n"; }

TEST(UnixSocketTest, ServesWithoutAPortAndIsRemovedAtStop) {
  const TempDirectory directory;
  const std::string path = directory / "socket";
  const CommandLine command =
      spillway_command(directory.path(), "--port 0 --unixsocket socket --unixsocketperm 600");
  std::optional<Process> server(command);
  server->await_output("Ready to accept connections");
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
  EXPECT_THAT(cli("-s " + path + " CLIENT INFO"),
              testing::ContainsRegex("addr=socket:0 laddr=socket:0 .* flags=U "));

  EXPECT_THAT(Process(command).wait().output, HasSubstr("Address already in use"));
  EXPECT_EQ(cli("-s " + path + " SET a 1"), "OK\n");

  server->stop(SIGKILL);
  server.emplace(command).await_output("Ready to accept connections");
  EXPECT_EQ(cli("-s " + path + " GET a"), "1\n");
  EXPECT_EQ(server->stop().code, 0);
  EXPECT_FALSE(std::filesystem::exists(path));
}

TEST(UnixSocketTest, FileInItsPlaceIsLeftAlone) {
  const TempDirectory directory;
  write_file(directory / "notes", "kept");
  EXPECT_THAT(run_refused_server(spillway_command(directory.path(), "--unixsocket notes")).output,
              HasSubstr("cannot listen on Unix socket"));
  EXPECT_EQ(read_file(directory / "notes"), "kept");
}

TEST(PortTest, MovesWhileClientsStayAndARefusalChangesNothing) {
  const TempDirectory directory;
  const TempDirectory other_directory;
  const ServerProcess server(spillway_command(directory.path(), "--bind 127.0.0.1"));
  const ServerProcess other(spillway_command(other_directory.path()));
  const ReservedPort next;
  SocketClient client(server.port());

  EXPECT_THAT(client.run("CONFIG SET port " + number(other)).text,
              HasSubstr("Unable to listen on this port"));
  // The second of two is refused only after the first has taken the old one's place.
  EXPECT_THAT(client.run("CONFIG SET bind '127.0.0.2 127.0.0.2'").text,
              HasSubstr("Failed to bind to specified addresses"));
  EXPECT_THAT(cli("-h 127.0.0.2 -p " + number(server) + " PING"), HasSubstr("refused"));
  EXPECT_TRUE(answers(server));

  EXPECT_EQ(client.run("CONFIG SET port " + number(next)), Reply::ok());
  EXPECT_TRUE(answers(next));
  EXPECT_FALSE(answers(server));
  EXPECT_EQ(client.run("CONFIG SET port 0"), Reply::ok());
  EXPECT_FALSE(answers(next));
}

class TlsTest : public testing::Test {
 protected:
  TlsTest() { certificates.issue("ann"); }

  std::string over_tls(const std::string& arguments, std::string_view input = "") const {
    return cli("--tls --cacert " + certificates.certificate("ca") + " -p " + number(tls_port) +
                   " " + arguments,
               input);
  }
  static std::string as(const Certificates& issuer, const std::string& name) {
    return "--cert " + issuer.certificate(name) + " --key " + issuer.key(name) + " ";
  }
  std::string as_ann(const std::string& arguments, std::string_view input = "") const {
    return over_tls(as(certificates, "ann") + arguments, input);
  }
  std::string handshake(const std::string& options) const {
    return Process(words_of("openssl s_client -connect 127.0.0.1:" + number(tls_port) + " -cert " +
                            certificates.certificate("ann") + " -key " + certificates.key("ann") +
                            " " + options))
        .wait()
        .output;
  }

  const Certificates certificates;
  const TempDirectory directory;
  const ReservedPort tls_port;
  ServerProcess server{spillway_command(
      directory.path(), "--tls-port " + number(tls_port) + certificates.server_options())};
  SocketClient admin{server.port()};
};

TEST_F(TlsTest, ClientsNeedACertificateOfTheAuthorityUnlessToldOtherwise) {
  const Certificates strangers;
  EXPECT_EQ(as_ann("PING"), "PONG\n");
  EXPECT_FALSE(answers(tls_port));
  EXPECT_NE(over_tls("PING"), "PONG\n");
  EXPECT_NE(over_tls(as(strangers, "server") + "PING"), "PONG\n");
  ASSERT_EQ(admin.run("CONFIG SET tls-auth-clients optional"), Reply::ok());
  EXPECT_EQ(over_tls("PING"), "PONG\n");
  EXPECT_NE(over_tls(as(strangers, "server") + "PING"), "PONG\n");
}

TEST_F(TlsTest, CertificateNamesTheUserOnlyIfAskedFor) {
  admin.run("ACL SETUSER ann on +acl");
  EXPECT_EQ(as_ann("ACL WHOAMI"), "default\n");
  ASSERT_EQ(admin.run("CONFIG SET tls-auth-clients-user CN requirepass secret"), Reply::ok());
  EXPECT_EQ(as_ann("ACL WHOAMI"), "ann\n");
  admin.run("ACL SETUSER ann off");
  EXPECT_THAT(as_ann("ACL WHOAMI"), HasSubstr("NOAUTH"));
  EXPECT_THAT(admin.run("ACL LOG").elements.at(0).texts(), testing::Contains("tls-cert"));
}

TEST_F(TlsTest, LargeValuesAndLongPipelinesArriveWhole) {
  std::string value;
  for (int count = 0; value.size() < 12 * kMiB; ++count) value += std::to_string(count);
  EXPECT_EQ(as_ann("-x SET large", value), "OK\n");
  EXPECT_TRUE(as_ann("GET large") == value + "\n");

  std::string pipeline;
  for (int count = 0; count < 5000; ++count) pipeline += "INCR n\r\nGETRANGE large 0 3000\r\n";
  EXPECT_THAT(as_ann("--pipe", pipeline), HasSubstr("errors: 0, replies: 10000"));
  EXPECT_EQ(as_ann("BLPOP jobs 0.05"), "\n");
}

TEST_F(TlsTest, VersionsAndCiphersAreThoseOfTheSettings) {
  EXPECT_THAT(handshake(""), HasSubstr("New, TLSv1.3"));
  ASSERT_EQ(admin.run("CONFIG SET tls-protocols TLSv1.2 tls-prefer-server-ciphers yes tls-ciphers "
                      "ECDHE-ECDSA-AES128-GCM-SHA256:ECDHE-ECDSA-AES256-GCM-SHA384"),
            Reply::ok());
  EXPECT_THAT(handshake("-tls1_3"), HasSubstr("Cipher is (NONE)"));
  EXPECT_THAT(handshake("-reconnect"), HasSubstr("Reused, TLSv1.2, Cipher is ECDHE-ECDSA-AES128"));
  ASSERT_EQ(admin.run("CONFIG SET tls-session-caching no"), Reply::ok());
  EXPECT_THAT(handshake("-reconnect"), Not(HasSubstr("Reused")));
}

TEST_F(TlsTest, BadSettingIsRefusedAndChangesNothing) {
  const ReservedPort next;
  for (const std::string& change :
       std::vector<std::string>{"tls-cert-file missing", "tls-key-file " + certificates.key("ann"),
                                "tls-protocols SSL", "tls-ciphers none", "tls-ca-cert-file ''",
                                "tls-ca-cert-dir missing", "tls-dh-params-file missing",
                                "tls-client-cert-file " + certificates.certificate("ann")}) {
    EXPECT_THAT(admin.run("CONFIG SET port " + number(next) + " " + change).text,
                HasSubstr("Unable to update TLS configuration"))
        << change;
  }
  EXPECT_TRUE(admin.run("CONFIG SET tls-auth-clients no tls-port " + number(server)).is_error());
  EXPECT_TRUE(answers(server));
  EXPECT_EQ(as_ann("PING"), "PONG\n");
  EXPECT_NE(over_tls("PING"), "PONG\n");
}

TEST_F(TlsTest, RenewedCertificateIsReadWhenItsSettingIsGivenAgain) {
  certificates.issue("renewed");
  write_file(certificates.certificate("server"), read_file(certificates.certificate("renewed")));
  write_file(certificates.key("server"), read_file(certificates.key("renewed")));
  EXPECT_THAT(handshake(""), Not(HasSubstr("renewed")));
  EXPECT_EQ(admin.run("CONFIG SET tls-cert-file " + certificates.certificate("server")),
            Reply::ok());
  EXPECT_THAT(handshake(""), HasSubstr("renewed"));
}

TEST_F(TlsTest, EncryptedKeyNeedsItsPassword) {
  const std::string locked = certificates.key("locked");
  Certificates::openssl("pkey -aes256 -passout pass:secret -in " + certificates.key("server") +
                        " -out " + locked);
  EXPECT_TRUE(admin.run("CONFIG SET tls-key-file " + locked).is_error());
  EXPECT_EQ(admin.run("CONFIG SET tls-key-file-pass secret tls-key-file " + locked), Reply::ok());
  EXPECT_EQ(as_ann("PING"), "PONG\n");
  EXPECT_THAT(server.output(), Not(HasSubstr("secret")));
}

TEST_F(TlsTest, PortsCanTradePlaces) {
  ASSERT_EQ(admin.run("CONFIG SET port " + number(tls_port) + " tls-port " + number(server)),
            Reply::ok());
  EXPECT_TRUE(answers(tls_port));
  EXPECT_EQ(as_ann("-p " + number(server) + " PING"), "PONG\n");
}

TEST_F(TlsTest, HandshakeUnderWayCountsAsAClient) {
  admin.run("CONFIG SET maxclients 2");
  const SocketClient silent(tls_port.port());
  EXPECT_NE(as_ann("PING"), "PONG\n");
  EXPECT_EQ(SocketClient(server.port()).receive(),
            Reply::error("ERR max number of clients reached"));
}

}  // namespace
}  // namespace spillway
