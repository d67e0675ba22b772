#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>

#include "commands/session.h"

namespace spillway {

// What CLIENT PAUSE holds up, and until when.
struct Pause {
  UnixMillis end;
  bool reads_too = false;
};

// The sessions of all connections. The engine adds and removes them, between commands.
struct Sessions {
  Session* find(std::uint64_t id) const {
    const auto found = by_id.find(id);
    return found != by_id.end() ? found->second : nullptr;
  }
  // A pause under way is never made shorter or milder.
  void extend_pause(Pause next) {
    const Pause last = pause.value_or(next);
    pause = {std::max(last.end, next.end), last.reads_too || next.reads_too};
  }

  std::map<std::uint64_t, Session*> by_id;
  // Whose command is under way. Null in background work, such as expiry.
  Session* running = nullptr;
  std::optional<Pause> pause;
};

}  // namespace spillway
