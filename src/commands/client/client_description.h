#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "commands/services.h"
#include "commands/session.h"

namespace spillway {

// Its line of CLIENT LIST, without the line's end.
std::string describe_client(const Services& services, const Session& session);

// About all that it holds in memory, which `maxmemory-clients` limits.
std::size_t client_memory_bytes(const Services& services, const Session& session);

// Whose output limits apply to it.
inline ClientClass class_of(const Session& session) {
  if (session.role == Role::kReplica) return ClientClass::kReplica;
  return session.subscriptions > 0 ? ClientClass::kPubSub : ClientClass::kNormal;
}

// For what a client says of itself, which must stay one word in that line. Throws CommandError.
void check_client_text(std::string_view text, std::string_view subject = "Client names");

}  // namespace spillway
