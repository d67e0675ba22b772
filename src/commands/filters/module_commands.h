#pragma once

#include <string_view>

#include "spillway/resp/reply_writer.h"

namespace spillway {

// What RedisBloom, the one module that is built in, calls itself.
constexpr std::string_view kBloomModuleName = "bf";
// The one that comes with the Redis that we follow.
constexpr int kBloomModuleVersion = 80800;

// As MODULE LIST and HELLO do.
void reply_modules(resp::ReplyWriter& reply);

}  // namespace spillway
