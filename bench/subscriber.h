#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "bench/connection.h"

namespace spillway::bench {

// Subscribes to a channel, and counts what arrives. The first push is the confirmation.
class Subscriber final : public Connection {
 public:
  using Listener = std::function<void(std::uint64_t pushes)>;

  Subscriber(asio::io_context& context, const asio::ip::tcp::resolver::results_type& server,
             std::string_view channel, Listener listener);

 private:
  void on_input(std::string_view& input) override;
  // Whether a whole push was taken. Throws WrongReply.
  bool take_push(std::string_view& input);

  Listener listener_;
  bool confirmed_ = false;
  // A message that repeats it needs no parsing, so that the subscribers are not the limit.
  std::string last_message_;
};

}  // namespace spillway::bench
