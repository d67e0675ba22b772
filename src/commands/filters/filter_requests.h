#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "commands/command_context.h"
#include "commands/command_spec.h"

// What the commands of the RedisBloom types share. Their errors are worded as that module's are.
namespace spillway::filters {

constexpr Flag kReads = Flag::kReadOnly | Flag::kModule;
constexpr Flag kGrows = Flag::kWrite | Flag::kDenyOom | Flag::kModule;

constexpr const char* kNotFound = "ERR not found";
constexpr const char* kExists = "ERR item exists";
constexpr const char* kTooLarge = "ERR Insufficient memory to create filter";
constexpr std::int64_t kCapacityMax = std::int64_t{1} << 30;
constexpr IntegerRange kExpansions = {0, 32768};

using Items = std::span<const std::string_view>;

template <typename Value>
Opened<Value> open_existing(CommandContext& ctx, Lookup lookup, const char* if_missing) {
  const Key key = ctx.key(1, Value::kType, lookup);
  if (!key.exists()) throw CommandError(if_missing);
  return Opened<Value>(key);
}

template <typename Value>
Opened<Value> open_new(CommandContext& ctx, const char* if_present) {
  const Key key = ctx.key(1, Value::kType, Lookup::kWrite);
  if (key.exists()) throw CommandError(if_present);
  return Opened<Value>(key);
}

// Nothing for a missing key, and for one of another type.
template <typename Value>
std::optional<Opened<Value>> open_if_any(CommandContext& ctx, Lookup lookup) {
  const Key key =
      ctx.unit().find(ctx.session().database, ctx.args().bytes(1), lookup, Value::kType);
  if (!key.exists() || key.type() != Value::kType) return std::nullopt;
  return std::optional<Opened<Value>>(std::in_place, key);
}

// Whether a command answers for its one item, or with an array.
enum class Answers : std::uint8_t { kOne, kMany };

template <typename Filter, Answers kAnswers>
void exists(CommandContext& ctx) {
  const auto filter = open_if_any<Filter>(ctx, Lookup::kRead);
  const Items items = ctx.args().words().subspan(2);
  if (kAnswers == Answers::kMany) ctx.reply().array(items.size());
  for (const std::string_view item : items) ctx.reply().boolean(filter && filter->contains(item));
}

// Refuses a command that is to change so many cells, among arrays of so many bytes, if memory could
// not hold their pages. None of those can spill before it has ended.
void check_room(CommandContext& ctx, std::uint64_t cells, double array_bytes);

[[noreturn]] void refuse_arity(const Arguments& args);

// The first argument from `first` on that is `keyword`, or else the number of arguments.
std::size_t find_keyword(const Arguments& args, std::size_t first, std::string_view keyword);
// The INSERT commands know their options by a letter or two. In lower case, or 0 past the end.
char letter_of(std::string_view word, std::size_t index);
// Between 0 and 1, and neither.
std::optional<double> parse_share(std::string_view text);

struct Figure {
  std::string_view name;
  // Null is replied without one.
  std::optional<std::uint64_t> value;
};
void reply_figure(resp::ReplyWriter& reply, const Figure& figure);
void reply_named_figure(resp::ReplyWriter& reply, const Figure& figure);
// As a map.
void reply_figures(resp::ReplyWriter& reply, std::initializer_list<Figure> figures);

}  // namespace spillway::filters
