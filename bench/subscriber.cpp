#include "bench/subscriber.h"

#include <fmt/core.h>

#include <cstddef>
#include <optional>
#include <utility>

#include "bench/reply_checker.h"
#include "spillway/resp/reply_reader.h"
#include "spillway/text.h"

namespace spillway::bench {
namespace {

// The kind, the channel, and the message or the count of subscriptions.
constexpr std::size_t kPushParts = 3;

}  // namespace

Subscriber::Subscriber(asio::io_context& context,
                       const asio::ip::tcp::resolver::results_type& server,
                       std::string_view channel, Listener listener)
    : Connection(context, server), listener_(std::move(listener)) {
  output().append(fmt::format("*2\r\n$9\r\nSUBSCRIBE\r\n${}\r\n{}\r\n", channel.size(), channel));
  send();
}

void Subscriber::on_input(std::string_view& input) {
  std::uint64_t pushes = 0;
  while (take_push(input)) ++pushes;
  listener_(pushes);
}

bool Subscriber::take_push(std::string_view& input) {
  if (!last_message_.empty() && input.starts_with(last_message_)) {
    input.remove_prefix(last_message_.size());
    return true;
  }
  std::string_view rest = input;
  const std::string_view kind = confirmed_ ? "message" : "subscribe";
  for (std::size_t place = 0; place <= kPushParts; ++place) {
    const std::optional<resp::Token> token = resp::take_token(rest);
    if (!token) return false;
    if (token->children != (place == 0 ? kPushParts : 0) || (place == 1 && token->text != kind)) {
      throw WrongReply(fmt::format("a subscriber expected \"{}\", and got {}", kind,
                                   quote(token->marker + std::string(token->text))));
    }
  }
  if (confirmed_) last_message_ = input.substr(0, input.size() - rest.size());
  confirmed_ = true;
  input = rest;
  return true;
}

}  // namespace spillway::bench
