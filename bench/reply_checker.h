#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "bench/command_mix.h"
#include "bench/values.h"
#include "spillway/resp/reply_reader.h"

namespace spillway::bench {

// The server answered with an error, or with something that the request cannot have earned.
class WrongReply : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Matches one connection's replies with the requests that it has sent.
class ReplyChecker {
 public:
  struct Tally {
    std::uint64_t replies = 0;
    // Nulls, at any depth.
    std::uint64_t misses = 0;
  };

  explicit ReplyChecker(const Values& values) : values_(values) {}

  void expect(const Command& command, std::uint64_t key) { awaited_.push_back({&command, key}); }
  bool all_answered() const { return awaited_.empty(); }

  // Takes every whole token off the front of `input`. Throws WrongReply or ProtocolError.
  Tally check(std::string_view& input);

 private:
  struct Request {
    const Command* command;
    std::uint64_t key;
  };

  [[noreturn]] void reject(const resp::Token& token) const;

  const Values& values_;
  std::vector<Request> awaited_;
  std::size_t answered_ = 0;
  // How many more tokens belong to the reply that has begun.
  std::size_t tokens_owed_ = 0;
};

}  // namespace spillway::bench
