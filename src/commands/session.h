#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "commands/transaction.h"

namespace spillway {

// What one connection's commands remember between them.
struct Session {
  std::uint64_t id = 0;
  // Connected over loopback.
  bool local = true;
  std::uint32_t database = 0;
  std::string name;
  // The connection ends once the replies so far are sent.
  bool closing = false;
  // From MULTI until EXEC or DISCARD.
  std::optional<Transaction> transaction;
  WatchedKeys watched;

  void end_transaction() {
    transaction.reset();
    watched.clear();
  }
};

}  // namespace spillway
