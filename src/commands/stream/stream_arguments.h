#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "commands/command_context.h"
#include "commands/option_parser.h"
#include "values/stream/group.h"
#include "values/stream/trimming.h"

// The arguments that stream commands share. Each throws Redis's errors.
namespace spillway::streams {

using Ids = absl::InlinedVector<Id, 16>;

Id to_id(std::string_view text, std::uint64_t missing_sequence = 0);
Ids to_ids(std::span<const std::string_view> words);
// Takes "-" and "+" too.
Id to_id_or_end(std::string_view text, std::uint64_t missing_sequence = 0);
// The first and last ID of a range, in which "(" leaves out the ID that it marks.
Id to_range_start(std::string_view text);
Id to_range_end(std::string_view text);

// The IDs that follow "IDS numids", unparsed. Throws `error` if there are too few.
using IdWords = absl::InlinedVector<std::string_view, 16>;
IdWords take_id_words(OptionParser& option, std::int64_t count, const char* error);

// Tells how many words were left.
inline std::size_t skip_rest(OptionParser& option) {
  std::size_t words = 0;
  for (; !option.done(); option.take()) ++words;
  return words;
}

// Takes KEEPREF, DELREF or ACKED, unless one has been given.
bool take_references(OptionParser& option, std::optional<References>& references);

// Each raises NOGROUP in its own words. The key is argument `key`, and the group's name follows it.
Group group_or_no_key(Stream& stream, const Arguments& args, std::size_t key);
Group group_of_existing_key(Stream& stream, const Arguments& args, std::size_t key);

// For a subcommand whose options do not add up.
[[noreturn]] void refuse_subcommand(const Arguments& args, std::string_view container);

TokenLimits default_token_limits(const Settings& settings);

}  // namespace spillway::streams
