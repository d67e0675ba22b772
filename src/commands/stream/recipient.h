#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "commands/command_context.h"
#include "values/stream/group.h"

namespace spillway::streams {

// A consumer for the length of one command, which logs what it is given as XCLAIM. It makes no
// edit before it is given something, or finishes.
class Recipient {
 public:
  // Entries that were given at one time, and equally often, share an XCLAIM up to this many.
  static constexpr std::size_t kBatchMax = 64;

  Recipient(CommandContext& ctx, std::string_view key, Group& group, std::string_view name)
      : ctx_(ctx), key_(key), group_(group), name_(name), consumer_(group.find_consumer(name)) {}

  // Absent if it is new.
  const std::optional<Consumer>& consumer() const { return consumer_; }

  // Makes an existing entry pending with it.
  void give(Id id, UnixMillis delivered, std::uint64_t deliveries);
  // Takes a deleted entry off the pending list, whoever has it.
  void forget(Id id);
  // Records its visit, as an active one if it was given anything that is new to it.
  void finish(bool active);

 private:
  void create_consumer();
  void log_batch();

  CommandContext& ctx_;
  std::string_view key_;
  Group& group_;
  std::string_view name_;
  std::optional<Consumer> consumer_;
  // The entries that are still to be logged.
  absl::InlinedVector<IdText, kBatchMax> batch_;
  UnixMillis batch_delivered_;
  std::uint64_t batch_deliveries_ = 0;
};

// Moves a group, and logs where to.
void move_group(CommandContext& ctx, std::string_view key, Group& group, Position position);

}  // namespace spillway::streams
