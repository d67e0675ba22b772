#include "commands/stream/stream_replies.h"

namespace spillway::streams {

void reply_entry(resp::ReplyWriter& reply, EntryCursor& entry, std::size_t more) {
  const Fields fields = entry.fields();
  reply.array(2 + more);
  reply.bulk(IdText(entry.id()));
  reply.array(2 * fields.size());
  fields.for_each([&](std::string_view name, std::string_view value) {
    reply.bulk(name);
    reply.bulk(value);
  });
}

void reply_range(resp::ReplyWriter& reply, const Stream& stream, Id first, Id last,
                 std::uint64_t count, bool backwards) {
  EntryCursor entry = backwards ? stream.seek_back(last) : stream.seek(first);
  reply.begin_array();
  std::size_t written = 0;
  while (entry.valid() && (backwards ? entry.id() >= first : entry.id() <= last)) {
    reply_entry(reply, entry);
    if (++written == count) break;
    backwards ? entry.previous() : entry.next();
  }
  reply.end_array(written);
}

void StreamsReply::begin_stream(std::string_view key) {
  if (streams_++ == 0) reply_.begin_array();
  if (!reply_.resp3()) reply_.array(2);
  reply_.bulk(key);
}

bool StreamsReply::finish() {
  if (streams_ == 0) return false;
  // RESP2 has an array of pairs, and not a flat one.
  reply_.resp3() ? reply_.end_map(streams_) : reply_.end_array(streams_);
  return true;
}

}  // namespace spillway::streams
