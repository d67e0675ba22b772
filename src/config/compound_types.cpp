#include "config/compound_types.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/setting_types.h"
#include "spillway/text.h"

namespace spillway::setting_types {
namespace {

std::string join(const std::vector<std::string>& words) {
  return fmt::to_string(fmt::join(words, " "));
}

void parse_save_rules(Settings& settings, std::string_view value) {
  const std::vector<std::string> words = words_of(value);
  const auto number_at = [&](std::size_t index, std::int64_t min) {
    const auto number = index < words.size() ? parse_integer(words[index]) : std::nullopt;
    if (!number || *number < min) throw SettingError("Invalid save parameters");
    return static_cast<std::uint64_t>(*number);
  };
  std::vector<SaveRule> rules;
  for (std::size_t index = 0; index < words.size(); index += 2) {
    rules.push_back({.seconds = number_at(index, 1), .changes = number_at(index + 1, 0)});
  }
  settings.save_rules = std::move(rules);
}

std::string print_save_rules(const Settings& settings) {
  std::vector<std::string> rules;
  rules.reserve(settings.save_rules.size());
  for (const SaveRule& rule : settings.save_rules) {
    rules.push_back(fmt::format("{} {}", rule.seconds, rule.changes));
  }
  return join(rules);
}

// By ClientClass.
constexpr std::string_view kClientClasses[] = {"normal", "slave", "pubsub"};

std::size_t parse_client_class(std::string_view word) {
  const std::string name = equals_ignoring_case(word, "replica") ? "slave" : to_lower(word);
  const auto* const found = std::ranges::find(kClientClasses, std::string_view(name));
  if (found == std::end(kClientClasses)) {
    throw SettingError("Invalid client class specified in buffer limit configuration.");
  }
  return static_cast<std::size_t>(found - std::begin(kClientClasses));
}

void parse_output_limits(Settings& settings, std::string_view value) {
  const std::vector<std::string> words = words_of(value);
  if (words.size() % 4 != 0) {
    throw SettingError("Wrong number of arguments in buffer limit configuration.");
  }
  auto limits = settings.client_output_limits;
  for (std::size_t index = 0; index < words.size(); index += 4) {
    OutputLimit& limit = limits.at(parse_client_class(words[index]));
    try {
      limit.hard_bytes = parse_memory(words[index + 1], 0, kUint64Max);
      limit.soft_bytes = parse_memory(words[index + 2], 0, kUint64Max);
      limit.soft_seconds =
          static_cast<std::uint64_t>(parse_bounded(words[index + 3], 0, kInt32Max));
    } catch (const SettingError&) {
      throw SettingError(
          "Error in hard, soft or soft_seconds setting in buffer limit configuration.");
    }
  }
  settings.client_output_limits = limits;
}

std::string print_output_limits(const Settings& settings) {
  std::vector<std::string> classes;
  for (const OutputLimit& limit : settings.client_output_limits) {
    classes.push_back(fmt::format("{} {} {} {}", kClientClasses[classes.size()], limit.hard_bytes,
                                  limit.soft_bytes, limit.soft_seconds));
  }
  return join(classes);
}

// In the order that Redis prints them in.
constexpr std::string_view kEventLetters = "g$lshzxetdanocKEmSTIV";
constexpr std::string_view kLettersOfAll = "g$lshzxetda";

EventClass event_class(char letter) {
  // One for each bit of EventClass, from the lowest.
  constexpr std::string_view kByBit = "g$lshzxetdanocmKESTIV";
  const std::size_t bit = kByBit.find(letter);
  if (bit == std::string_view::npos) {
    throw SettingError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.");
  }
  return static_cast<EventClass>(1U << bit);
}

EventClass parse_events(std::string_view letters) {
  EventClass classes = EventClass::kNone;
  for (const char letter : letters) {
    classes = classes | (letter == 'A' ? parse_events(kLettersOfAll) : event_class(letter));
  }
  return classes;
}

std::string print_events(const Settings& settings) {
  std::string letters;
  for (const char letter : kEventLetters) {
    if (has_any(settings.notify_keyspace_events, event_class(letter))) letters += letter;
  }
  return letters.starts_with(kLettersOfAll) ? "A" + letters.substr(kLettersOfAll.size()) : letters;
}

void parse_percentiles(Settings& settings, std::string_view value) {
  std::vector<double> parsed;
  for (const std::string& word : words_of(value)) {
    double percentile = 0;
    if (!absl::SimpleAtod(word, &percentile) || std::isnan(percentile)) {
      throw SettingError("Invalid latency-tracking-info-percentiles parameters");
    }
    if (percentile < 0 || percentile > 100) {
      throw SettingError(
          "latency-tracking-info-percentiles parameters should sit between [0.0,100.0]");
    }
    parsed.push_back(percentile);
  }
  settings.latency_percentiles = std::move(parsed);
}

std::string print_percentiles(const Settings& settings) {
  std::vector<std::string> words;
  for (const double percentile : settings.latency_percentiles) {
    std::string word = fmt::format("{:f}", percentile);
    word.erase(word.find_last_not_of('0') + 1);
    if (word.ends_with('.')) word.pop_back();
    words.push_back(std::move(word));
  }
  return join(words);
}

void parse_primary(Settings& settings, std::string_view value) {
  if (value.empty() || equals_ignoring_case(value, "no one")) {
    settings.replicaof.reset();
    return;
  }
  const std::vector<std::string> words = words_of(value);
  if (words.size() != 2) throw SettingError("wrong number of arguments");
  const std::optional<std::int64_t> port = parse_integer(words[1]);
  if (!port || !std::in_range<std::uint16_t>(*port)) throw SettingError("Invalid master port");
  settings.replicaof = Endpoint{words[0], static_cast<std::uint16_t>(*port)};
}

std::string print_primary(const Settings& settings) {
  if (!settings.replicaof) return "";
  return fmt::format("{} {}", settings.replicaof->host, settings.replicaof->port);
}

}  // namespace

SettingType save_rules() {
  return {
      .parse = parse_save_rules, .print = print_save_rules, .several_words = true, .adds_up = true};
}

SettingType output_limits() {
  return {.parse = parse_output_limits, .print = print_output_limits, .several_words = true};
}

SettingType event_classes() {
  return {.parse =
              [](Settings& settings, std::string_view value) {
                settings.notify_keyspace_events = parse_events(value);
              },
          .print = print_events};
}

SettingType percentiles() {
  return {.parse = parse_percentiles, .print = print_percentiles, .several_words = true};
}

SettingType primary() {
  return {.parse = parse_primary, .print = print_primary, .several_words = true};
}

}  // namespace spillway::setting_types
