#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/resp/reply_writer.h"

namespace spillway {

// The connection behind a session, as any connection's commands may use it.
class Link {
 public:
  struct Usage {
    // Received and not yet run, and the room that is left after that.
    std::size_t input_bytes = 0;
    std::size_t input_room_bytes = 0;
    std::uint64_t unsent_bytes = 0;
    // All that it holds in memory.
    std::size_t memory_bytes = 0;
    // For a key, for replicas, or for the end of a pause.
    bool blocked = false;
  };

  virtual resp::Protocol protocol() const = 0;
  virtual Usage usage() const = 0;

  // Sends a whole message that no request asked for, once all that has run so far is committed. It
  // never lands inside a reply. RESP3's push is turned into an array for RESP2.
  virtual void push(std::string_view message) = 0;
  // Closes it when the command under way has ended. A command's own connection gets its reply.
  virtual void disconnect() = 0;
  // Ends its wait for a key with `error`, or without one as if its time were up. False if it does
  // not wait.
  virtual bool unblock(std::string_view error) = 0;

 protected:
  ~Link() = default;
};

}  // namespace spillway
