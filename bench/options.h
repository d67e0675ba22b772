#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/key_chooser.h"

namespace spillway::bench {

using Seconds = std::chrono::duration<double>;

struct Options {
  std::string host = "127.0.0.1";
  std::uint16_t port = 6379;
  std::uint32_t connections = 50;
  std::uint32_t threads = 1;
  // A connection sends this many requests at once, and then waits for all their replies.
  std::uint32_t pipeline = 1;
  // Further connections, each of which must get one message on the channel for every request.
  std::uint32_t subscribers = 0;
  std::string channel = "channel";

  // Sending ends at whichever limit comes first.
  std::optional<Seconds> duration;
  std::optional<std::uint64_t> requests;
  // Without a rate, the loop is closed: a connection sends again as soon as it is answered.
  std::optional<double> requests_per_second;
  // How long the server may stay silent while it owes replies.
  Seconds timeout{60};

  std::vector<std::string> commands = {"get"};
  // Each connection sends the commands one after another, instead of drawing them by weight.
  bool in_order = false;
  KeyOptions keys;
  std::size_t value_bytes = 64;
  std::uint64_t seed = 0;
};

}  // namespace spillway::bench
