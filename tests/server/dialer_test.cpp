#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <csignal>
#include <future>
#include <memory>
#include <string>

#include "config/load_settings.h"
#include "server/certificates.h"
#include "server/socket_dialer.h"
#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kLong = 60s;

// The parameter says whether it speaks TLS.
class DialerTest : public testing::TestWithParam<bool> {
 protected:
  DialerTest() { std::signal(SIGPIPE, SIG_IGN); }

  std::unique_ptr<Stream> open(const Certificates& trusted) const {
    Settings settings = default_settings();
    settings.tls_replication = true;
    settings.tls_ca_cert_file = trusted.certificate("ca");
    settings.tls_client_cert_file = certificates.certificate("server");
    settings.tls_client_key_file = certificates.key("server");
    return make_socket_dialer(TlsContexts(settings).client)->open(GetParam());
  }
  std::uint16_t port() const { return GetParam() ? tls_port.port() : server.port(); }
  std::unique_ptr<Stream> connect() const {
    std::unique_ptr<Stream> stream = open(certificates);
    stream->connect("127.0.0.1", port(), kLong);
    return stream;
  }

  static std::string take(Stream& stream, std::size_t bytes) {
    std::string text(bytes, '\0');
    for (std::span<char> rest = text; !rest.empty();) {
      const std::size_t got =
          stream.read(rest.first(std::min<std::size_t>(rest.size(), 5000)), kLong);
      if (got == 0) return "";
      rest = rest.subspan(got);
    }
    return text;
  }

  const Certificates certificates;
  const TempDirectory directory;
  const ReservedPort tls_port;
  ServerProcess server{spillway_command(
      directory.path(),
      "--tls-port " + std::to_string(tls_port.port()) + certificates.server_options())};
};

INSTANTIATE_TEST_SUITE_P(, DialerTest, testing::Bool());

TEST_P(DialerTest, WritesAWholePipelineBeforeItReadsAndThenMeetsTheEnd) {
  std::string requests;
  std::string expected;
  for (int count = 0; count < 200; ++count) {
    const std::string value = std::to_string(count) + std::string(100'000, 'x');
    requests += encode_request({"ECHO", value});
    expected += "$" + std::to_string(value.size()) + "\r\n" + value + "\r\n";
  }
  const std::unique_ptr<Stream> stream = connect();
  stream->write(requests + "QUIT\r\n", kLong);
  EXPECT_TRUE(take(*stream, expected.size()) == expected);
  EXPECT_EQ(take(*stream, 5), "+OK\r\n");
  EXPECT_THROW(take(*stream, 1), NetworkError);
}

TEST_P(DialerTest, ReadThatIsTimedOutOrWokenLosesNothing) {
  const std::unique_ptr<Stream> stream = connect();
  char byte = 0;
  EXPECT_EQ(stream->read({&byte, 1}, 0ms), 0U);
  EXPECT_EQ(stream->read({&byte, 1}, 10ms), 0U);
  const auto waker = std::async(std::launch::async, [&] { stream->wake(); });
  EXPECT_EQ(stream->read({&byte, 1}, std::chrono::milliseconds::max()), 0U);
  stream->write("PING\r\n", kLong);
  EXPECT_EQ(take(*stream, 7), "+PONG\r\n");
}

TEST_P(DialerTest, InterruptEndsTheCallUnderWayAndAllLaterOnes) {
  const std::unique_ptr<Stream> stream = connect();
  const auto interrupter = std::async(std::launch::async, [&] { stream->interrupt(); });
  EXPECT_THROW(take(*stream, 1), NetworkError);
  EXPECT_THROW(stream->write("PING\r\n", kLong), NetworkError);
}

TEST_P(DialerTest, BlockedClientThatLeavesIsGivenNothing) {
  SocketClient admin(server.port());
  std::unique_ptr<Stream> stream = connect();
  stream->write("BLPOP jobs 0\r\n", kLong);
  admin.await_info("clients", "blocked_clients", "1");
  stream.reset();
  admin.await_info("clients", "blocked_clients", "0");
  admin.run("RPUSH jobs a");
  EXPECT_EQ(admin.run("LLEN jobs"), Reply::integer(1));
}

TEST_P(DialerTest, PeerThatIsMissingOrStandsStillIsAnError) {
  const ReservedPort nobody;
  EXPECT_THROW(open(certificates)->connect("127.0.0.1", nobody.port(), kLong), NetworkError);
  const std::unique_ptr<Stream> stream = connect();
  kill(server.id(), SIGSTOP);
  EXPECT_THAT([&] { stream->write(std::string(64 * kMiB, 'x'), 50ms); },
              testing::ThrowsMessage<NetworkError>(testing::HasSubstr("timed out")));
}

TEST_P(DialerTest, TlsPeerMustBeOfOurAuthority) {
  if (!GetParam()) {
    EXPECT_THROW(make_socket_dialer(nullptr)->open(true), NetworkError);
    return;
  }
  EXPECT_THAT([&] { open(Certificates())->connect("127.0.0.1", port(), kLong); },
              testing::ThrowsMessage<NetworkError>(testing::HasSubstr("certificate refused")));
}

}  // namespace
}  // namespace spillway
