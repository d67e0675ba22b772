#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "commands/command_context.h"

// Random elements, as SRANDMEMBER, HRANDFIELD, ZRANDMEMBER and SPOP choose them.
namespace spillway {

struct Sample {
  std::uint64_t count = 0;
  // An element may come more than once.
  bool repeats = false;
};

// The count that argument `index` gives, and whether the word `with` follows. Without such a word
// nothing may follow. Throws Redis's errors.
struct SampleRequest {
  std::int64_t count = 0;
  bool with = false;

  // Of a collection of `size`. Throws if it is too many to send.
  Sample of(std::uint64_t size) const;
};
SampleRequest parse_sample_request(const Arguments& args, std::size_t index,
                                   std::string_view with = {});

// Visits the ranks of a sample, in bounded memory. A sample of all comes in order; so does a large
// one without repeats, which keeps its reads from the disk in order too. `visit` returns the size
// of the element. Throws CommandError once repeats add up to more than `proto-max-bulk-len`.
void visit_sample(CommandContext& ctx, std::uint64_t size, Sample sample,
                  absl::FunctionRef<std::size_t(std::uint64_t rank)> visit);

}  // namespace spillway
