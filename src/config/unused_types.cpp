#include "config/unused_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>

#include "config/setting_types.h"
#include "spillway/text.h"

namespace spillway::unused_types {

using setting_types::parse_bounded;
using setting_types::parse_choice;
using setting_types::words_of;

SettingType flag() {
  return {.check = [](std::string_view value) {
    return setting_types::parse_yes_or_no(value) ? "yes" : "no";
  }};
}

SettingType number(std::int64_t min, std::int64_t max) {
  return {.check = [=](std::string_view value) {
    return std::to_string(parse_bounded(value, min, max));
  }};
}

SettingType bytes(std::uint64_t min, std::uint64_t max) {
  return {.check = [=](std::string_view value) {
    return std::to_string(setting_types::parse_memory(value, min, max));
  }};
}

SettingType anything() {
  return {.check = [](std::string_view value) { return std::string(value); }};
}

SettingType one_of(const std::vector<std::string_view>& names) {
  return {.check = [=](std::string_view value) {
    return std::string(names[parse_choice(value, names)]);
  }};
}

SettingType some_of(const std::vector<std::string_view>& names) {
  const auto check = [=](std::string_view value) {
    std::set<std::size_t> chosen;
    for (const std::string& word : value.empty() ? std::vector<std::string>{""} : words_of(value)) {
      chosen.insert(parse_choice(word, names));
    }
    if (chosen.size() > 1) chosen.erase(0);
    std::string printed;
    for (const std::size_t index : chosen) {
      if (!printed.empty()) printed += ' ';
      printed += names[index];
    }
    return printed;
  };
  return {.check = check, .several_words = true};
}

SettingType numbers(std::size_t count, std::int64_t min, std::int64_t max) {
  const auto check = [=](std::string_view value) {
    const std::vector<std::string> words = words_of(value);
    if (words.size() != count) throw SettingError("wrong number of arguments");
    for (const std::string& word : words) parse_bounded(word, min, max);
    return std::string(value);
  };
  return {.check = check, .several_words = true};
}

SettingType only(const SettingType& type, const std::vector<std::string_view>& supported,
                 std::string_view lacking) {
  return {.check = [=](std::string_view value) {
    std::string printed = type.check(value);
    if (std::ranges::count(supported, std::string_view(printed)) == 0) {
      throw UnsupportedValue(fmt::format("Spillway has no {}, so the value must be {}", lacking,
                                         quote(supported.front())));
    }
    return printed;
  }};
}

}  // namespace spillway::unused_types
