#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "commands/services.h"
#include "commands/session.h"
#include "engine/fetcher.h"
#include "engine/memory_budget.h"
#include "spillway/resp/reply_buffer.h"

namespace spillway {

// Runs the commands of a log through their handlers, with their cold keys read side by side.
// Nothing expires, and nothing is logged. It is for a thread that has the databases to itself.
class LogRunner {
 public:
  struct Failure {
    enum class Kind : std::uint8_t {
      kUnknown,  // No command has that name.
      kRefused,  // It has changed nothing.
      kScript,   // A script ended with an error, perhaps after it had written.
    };

    Kind kind = Kind::kRefused;
    // Among the commands of this call.
    std::size_t index = 0;
    const Arguments& args;
    std::string_view error;
  };

  // `on_failure` throws to stop, or returns to go on with the next command.
  LogRunner(Databases& databases, Fetcher& fetcher, const Services& services,
            std::function<void(const Failure&)> on_failure);

  // Called after cold keys have been read.
  std::function<void()> after_reads;
  // With Role::kPrimary, the commands are taken as Redis logs them.
  Session session;

  // Returns how many commands ran, without MULTI and EXEC. Throws ProtocolError.
  std::size_t run(std::string_view commands);

 private:
  std::size_t prepare(std::size_t first);
  bool execute(const Request& request, std::size_t index);

  Databases& databases_;
  Fetcher& fetcher_;
  const Services& services_;
  const std::function<void(const Failure&)> on_failure_;
  UnixMillis now_;
  RequestBatch batch_;
  resp::IgnoredReplies replies_;
  resp::ReplyWriter writer_{replies_};
};

// Does between two slices of a load what the executor's turns do: spills, and tidies.
void relieve_memory(Databases& databases, MemoryBudget& budget, Instant now);

}  // namespace spillway
