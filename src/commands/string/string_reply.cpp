#include "commands/string/string_reply.h"

#include "values/string/string_value.h"

namespace spillway {

void reply_with_range(resp::ReplyWriter& reply, const Key& key, OffsetRange range) {
  if (range.empty()) return reply.bulk("");
  const std::size_t size = range.end - range.begin;
  if (!key.chunked()) return reply.bulk(key.bytes().substr(range.begin, size));
  reply.begin_bulk(size);
  Opened<String>(key).visit(range.begin, size,
                            [&](std::string_view piece) { reply.bulk_piece(piece); });
  reply.end_bulk();
}

}  // namespace spillway
