#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "spillway/clock.h"
#include "values/stream/stream.h"

namespace spillway::streams {

// The tokens ("idempotent IDs") under which producers have added entries. One expires by the time
// in its entry's ID, and from then on reads as absent until a later `add` comes across it.
class Tokens {
 public:
  Tokens(Stream& stream, UnixMillis now) : stream_(stream), now_(now) {}

  std::optional<Id> find(std::string_view producer, std::string_view token) const;
  // Replaces any that is the same, and makes room among the producer's.
  void add(std::string_view producer, std::string_view token, Id id);
  // Forgets every token.
  void set_limits(TokenLimits limits);

  // Those that have tokens, and how many. Visitors must not edit the stream.
  void for_each_producer(
      absl::FunctionRef<void(std::string_view producer, std::uint64_t tokens)> visit) const;
  // Oldest first.
  void for_each_token(std::string_view producer,
                      absl::FunctionRef<void(std::string_view token, Id id)> visit) const;

 private:
  Tree& tree() const { return stream_.tree(); }
  bool expired(Id id) const;
  void erase_at(const Cursor& by_age);
  void sweep();

  Stream& stream_;
  UnixMillis now_;
};

}  // namespace spillway::streams
