#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bench/random.h"
#include "bench/reply_shape.h"
#include "bench/request_template.h"
#include "bench/values.h"

namespace spillway::bench {

struct Command {
  // As the user gave it, for messages.
  std::string description;
  RequestTemplate request;
  ReplyShape shape;
  // The sum of the weights up to and including this command's.
  std::uint64_t weight_end;
};

// The commands of a run, each described as "[WEIGHT:]TEMPLATE [-> SHAPE]" or "[WEIGHT:]NAME".
class CommandMix {
 public:
  // Throws std::invalid_argument. `values` must outlive the mix.
  CommandMix(std::span<const std::string> descriptions, const Values& values, std::uint64_t fields);

  const Command& choose(Random& random) const { return at(random.below(total_weight())); }
  // Each command takes as many turns running as its weight.
  const Command& in_order(std::uint64_t turn) const { return at(turn % total_weight()); }

 private:
  std::uint64_t total_weight() const { return commands_.back().weight_end; }
  const Command& at(std::uint64_t point) const {
    const Command* command = commands_.data();
    while (command->weight_end <= point) ++command;
    return *command;
  }

  std::vector<Command> commands_;
};

// The short names and what they stand for, a line each.
std::string describe_short_names();

}  // namespace spillway::bench
