#include "commands/stream/stream_arguments.h"

#include <fmt/core.h>

namespace spillway::streams {

Id to_id(std::string_view text, std::uint64_t missing_sequence) {
  const std::optional<Id> id = parse_id(text, missing_sequence);
  if (!id) throw CommandError("ERR Invalid stream ID specified as stream command argument");
  return *id;
}

Ids to_ids(std::span<const std::string_view> words) {
  Ids ids;
  for (const std::string_view word : words) ids.push_back(to_id(word));
  return ids;
}

Id to_id_or_end(std::string_view text, std::uint64_t missing_sequence) {
  if (text == "-") return kZeroId;
  return text == "+" ? kMaxId : to_id(text, missing_sequence);
}

Id to_range_start(std::string_view text) {
  if (!text.starts_with('(')) return to_id_or_end(text);
  const std::optional<Id> id = to_id(text.substr(1)).successor();
  if (!id) throw CommandError("ERR invalid start ID for the interval");
  return *id;
}

Id to_range_end(std::string_view text) {
  if (!text.starts_with('(')) return to_id_or_end(text, Id::kPartMax);
  const std::optional<Id> id = to_id(text.substr(1), Id::kPartMax).predecessor();
  if (!id) throw CommandError("ERR invalid end ID for the interval");
  return *id;
}

IdWords take_id_words(OptionParser& option, std::int64_t count, const char* error) {
  IdWords words;
  for (; count > 0; --count) {
    if (option.done()) throw CommandError(error);
    words.push_back(option.take());
  }
  return words;
}

bool take_references(OptionParser& option, std::optional<References>& references) {
  static constexpr Alternative<References> kChoices[] = {{"keepref", References::kKeep},
                                                         {"delref", References::kDelete},
                                                         {"acked", References::kRespect}};
  Choice<References> choice;
  if (references || !option.choice(kChoices, choice)) return false;
  references = choice.kind;
  return true;
}

Group group_or_no_key(Stream& stream, const Arguments& args, std::size_t key) {
  if (std::optional<Group> group = Group::find(stream, args.bytes(key + 1))) return *group;
  throw CommandError(fmt::format("NOGROUP No such key '{}' or consumer group '{}'",
                                 errors::up_to_zero_byte(args.bytes(key)),
                                 errors::up_to_zero_byte(args.bytes(key + 1))));
}

Group group_of_existing_key(Stream& stream, const Arguments& args, std::size_t key) {
  if (std::optional<Group> group = Group::find(stream, args.bytes(key + 1))) return *group;
  throw CommandError(fmt::format("NOGROUP No such consumer group '{}' for key name '{}'",
                                 errors::up_to_zero_byte(args.bytes(key + 1)),
                                 errors::up_to_zero_byte(args.bytes(key))));
}

void refuse_subcommand(const Arguments& args, std::string_view container) {
  throw CommandError(
      fmt::format("ERR unknown subcommand or wrong number of arguments for '{}'. Try {} HELP.",
                  args.bytes(1), container));
}

TokenLimits default_token_limits(const Settings& settings) {
  return {settings.stream_idmp_duration_seconds, settings.stream_idmp_maxsize};
}

}  // namespace spillway::streams
