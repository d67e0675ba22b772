#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "commands/link.h"
#include "commands/transaction.h"
#include "spillway/clock.h"

namespace spillway {

class User;

// A primary is one that we follow.
enum class Role : std::uint8_t { kNormal, kMonitor, kReplica, kPrimary };
enum class ReplyMode : std::uint8_t { kOn, kOff, kSkipNext, kSkip };

// What one connection's commands remember between them.
struct Session {
  // Null in replay.
  Link* link = nullptr;
  // Null in replay and for a primary, which may do anything.
  std::shared_ptr<User> user;
  std::uint32_t database = 0;
  bool authenticated = true;
  // The connection ends once the replies so far are sent.
  bool closing = false;
  Role role = Role::kNormal;
  ReplyMode reply_mode = ReplyMode::kOn;
  bool tracking = false;
  bool no_touch = false;
  bool no_evict = false;
  // To channels and patterns of all kinds.
  std::size_t subscriptions = 0;

  const CommandSpec* last_command = nullptr;
  std::uint64_t commands = 0;
  UnixMillis active_at;
  // The newest commit that it has written to.
  std::uint64_t written_commit = 0;

  // From MULTI until EXEC or DISCARD.
  std::optional<Transaction> transaction;
  WatchedKeys watched;

  std::uint64_t id = 0;
  UnixMillis created_at;
  // Its own end and ours, as "host:port", "[host]:port" or "path:0".
  std::string address;
  std::string local_address;
  int descriptor = -1;
  // Connected over loopback or a Unix socket.
  bool local = true;
  bool unix_socket = false;
  std::string name;
  std::string library_name;
  std::string library_version;
  std::uint64_t received_bytes = 0;
  std::uint64_t sent_bytes = 0;
  std::uint64_t reads = 0;
  std::uint64_t batches = 0;

  void end_transaction() {
    transaction.reset();
    watched.clear();
  }
};

}  // namespace spillway
