#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

#include "spillway/resp/reply_writer.h"
#include "values/stream/stream.h"

namespace spillway::streams {

constexpr std::uint64_t kNoCountLimit = std::numeric_limits<std::uint64_t>::max();

// An ID and its fields, in an array that the caller ends with `more` elements of its own.
void reply_entry(resp::ReplyWriter& reply, EntryCursor& entry, std::size_t more = 0);

// An array of up to `count` entries from `first` to `last`, or from `last` back to `first`.
void reply_range(resp::ReplyWriter& reply, const Stream& stream, Id first, Id last,
                 std::uint64_t count, bool backwards = false);

// What XREAD and XREADGROUP answer: the streams that have something to give, each by its key.
class StreamsReply {
 public:
  explicit StreamsReply(resp::ReplyWriter& reply) : reply_(reply) {}

  // The caller goes on to write the array of its entries.
  void begin_stream(std::string_view key);
  // False, with nothing written, if there were none.
  bool finish();

 private:
  resp::ReplyWriter& reply_;
  std::size_t streams_ = 0;
};

}  // namespace spillway::streams
