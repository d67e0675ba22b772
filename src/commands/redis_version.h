#pragma once

namespace spillway {

// The release whose commands these follow. Clients choose their features by it.
constexpr const char* kRedisVersion = "8.8.0";

}  // namespace spillway
