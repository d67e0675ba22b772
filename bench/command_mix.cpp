#include "bench/command_mix.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "spillway/text.h"

namespace spillway::bench {
namespace {

// A command's own name is short for its row. Spelled out as here, it gets the row's shape too.
struct CommonCommand {
  std::string_view name;
  std::string_view arguments;
  ReplyShape shape;
};

constexpr CommonCommand kCommonCommands[] = {
    {"ping", "", ReplyShape::kString},
    {"get", "{key}", ReplyShape::kValue},
    {"set", "{key} {value}", ReplyShape::kOk},
    {"del", "{key}", ReplyShape::kInteger},
    {"incr", "counter:{id}", ReplyShape::kInteger},
    {"hget", "hash:{id} f:{field}", ReplyShape::kValue},
    {"hset", "hash:{id} f:{field} {value}", ReplyShape::kInteger},
    {"sadd", "set:{id} m:{field}", ReplyShape::kInteger},
    {"zadd", "zset:{id} {number} m:{field}", ReplyShape::kInteger},
    {"zrank", "zset:{id} m:{field}", ReplyShape::kInteger},
    {"lpush", "list:{id} {value}", ReplyShape::kInteger},
    {"rpop", "list:{id}", ReplyShape::kValue},
};

std::uint32_t take_weight(std::string_view& description) {
  const std::size_t end = description.find_first_not_of("0123456789");
  if (end == std::string_view::npos || description[end] != ':') return 1;
  std::uint32_t weight = 0;
  std::from_chars(description.data(), description.data() + end, weight);
  if (weight == 0) {
    throw std::invalid_argument("the weight must be from 1 to 4294967295 in " + quote(description));
  }
  description.remove_prefix(end + 1);
  return weight;
}

std::vector<std::string> words_of(std::string_view text) {
  const std::optional<std::vector<std::string>> words = split_words(text);
  if (!words) throw std::invalid_argument("unbalanced quotes in " + quote(text));
  return *words;
}

std::optional<ReplyShape> take_shape(std::vector<std::string>& words) {
  if (words.size() < 2 || words[words.size() - 2] != "->") return std::nullopt;
  const ReplyShape shape = parse_reply_shape(words.back());
  words.resize(words.size() - 2);
  return shape;
}

// Spells out a short name, and returns the shape that is known for the words.
ReplyShape complete(std::vector<std::string>& words) {
  for (const CommonCommand& common : kCommonCommands) {
    if (!equals_ignoring_case(words.front(), common.name)) continue;
    const std::vector<std::string> arguments = words_of(common.arguments);
    if (words.size() == 1) words.insert(words.end(), arguments.begin(), arguments.end());
    if (std::equal(words.begin() + 1, words.end(), arguments.begin(), arguments.end())) {
      return common.shape;
    }
  }
  return ReplyShape::kAny;
}

}  // namespace

CommandMix::CommandMix(std::span<const std::string> descriptions, const Values& values,
                       std::uint64_t fields) {
  if (descriptions.empty()) throw std::invalid_argument("a run needs a command");
  std::uint64_t weight_end = 0;
  for (const std::string& description : descriptions) {
    std::string_view rest = description;
    weight_end += take_weight(rest);
    std::vector<std::string> words = words_of(rest);
    const std::optional<ReplyShape> stated_shape = take_shape(words);
    if (words.empty()) throw std::invalid_argument("no command in " + quote(description));
    const ReplyShape known_shape = complete(words);
    commands_.push_back({.description = std::string(rest),
                         .request = RequestTemplate(words, values, fields),
                         .shape = stated_shape.value_or(known_shape),
                         .weight_end = weight_end});
  }
}

std::string describe_short_names() {
  std::string lines;
  for (const CommonCommand& common : kCommonCommands) {
    lines +=
        fmt::format("  {:6}{:30}-> {}\n", common.name, common.arguments, name_of(common.shape));
  }
  return lines;
}

}  // namespace spillway::bench
