#pragma once

#include "commands/command_context.h"

namespace spillway {

// Answers as GET does for the first argument. An edit may follow: the reply holds its own copy.
inline Key reply_with_string(CommandContext& ctx) {
  const Key key = ctx.key(1, ValueType::kString, Lookup::kRead);
  key.exists() ? ctx.reply().bulk(key.bytes()) : ctx.reply().null();
  return key;
}

}  // namespace spillway
