#include "bench/reply_checker.h"

#include <fmt/core.h>

#include <optional>
#include <string>

#include "spillway/text.h"

namespace spillway::bench {

ReplyChecker::Tally ReplyChecker::check(std::string_view& input) {
  Tally tally;
  while (const std::optional<resp::Token> token = resp::take_token(input)) {
    if (all_answered()) reject(*token);
    if (tokens_owed_ == 0) {
      const Request& request = awaited_[answered_];
      if (!fits(*token, request.command->shape, request.key, values_)) reject(*token);
    } else {
      if (token->marker == '-') reject(*token);
      --tokens_owed_;
    }
    tokens_owed_ += token->children;
    if (token->null) ++tally.misses;
    if (tokens_owed_ > 0) continue;

    ++tally.replies;
    if (++answered_ == awaited_.size()) {
      awaited_.clear();
      answered_ = 0;
    }
  }
  return tally;
}

void ReplyChecker::reject(const resp::Token& token) const {
  constexpr std::size_t kShownBytesMax = 200;
  const std::string shown = quote(token.marker + std::string(token.text.substr(0, kShownBytesMax)));
  if (all_answered()) throw WrongReply("a reply to no request: " + shown);

  const auto [command, key] = awaited_[answered_];
  const std::string wanted = command->shape == ReplyShape::kValue
                                 ? fmt::format("the key's {}-byte value", values_.value_bytes())
                                 : fmt::format("shape \"{}\"", name_of(command->shape));
  throw WrongReply(fmt::format("wrong reply to {} for key {}: expected {}, got {}",
                               quote(command->description), key, wanted, shown));
}

}  // namespace spillway::bench
