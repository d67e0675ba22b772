#pragma once

#include "commands/command_context.h"
#include "commands/string/string_access.h"

// Replies made of a stored string. An edit may follow: the reply holds its own copy.
namespace spillway {

// The range lies within the string, or is empty.
void reply_with_range(resp::ReplyWriter& reply, const Key& key, OffsetRange range);

inline void reply_with_value(resp::ReplyWriter& reply, const Key& key) {
  if (key.chunked()) [[unlikely]] {
    return reply_with_range(reply, key, {0, string_size(key)});
  }
  reply.bulk(key.bytes());
}

// Answers as GET does for the first argument.
inline Key reply_with_string(CommandContext& ctx) {
  const Key key = ctx.key(1, ValueType::kString, Lookup::kRead);
  key.exists() ? reply_with_value(ctx.reply(), key) : ctx.reply().null();
  return key;
}

}  // namespace spillway
