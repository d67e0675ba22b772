#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/setting.h"
#include "config/settings.h"
#include "spillway/error.h"

// The types that a row of the table of settings can have. They refuse values in Redis's words.
namespace spillway::setting_types {

std::int64_t parse_bounded(std::string_view value, std::int64_t min, std::int64_t max);
std::size_t parse_choice(std::string_view value, std::span<const std::string_view> names);

template <typename Number>
SettingType integer(Number Settings::*field, std::int64_t min, std::int64_t max) {
  ensure(std::in_range<Number>(min) && std::in_range<Number>(max), "a range fits its setting");
  return {.parse =
              [=](Settings& settings, std::string_view value) {
                settings.*field = static_cast<Number>(parse_bounded(value, min, max));
              },
          .print = [=](const Settings& settings) { return std::to_string(settings.*field); }};
}

// `names` has one entry for each enumerator, in their order.
template <typename Enum>
SettingType choice(Enum Settings::*field, const std::vector<std::string_view>& names) {
  return {.parse =
              [=](Settings& settings, std::string_view value) {
                settings.*field = static_cast<Enum>(parse_choice(value, names));
              },
          .print =
              [=](const Settings& settings) {
                return std::string(names.at(static_cast<std::size_t>(settings.*field)));
              }};
}

SettingType yes_or_no(bool Settings::*field);
// Bytes, with an optional unit such as "mb".
SettingType memory(std::uint64_t Settings::*field, std::uint64_t min, std::uint64_t max);
SettingType path(std::string Settings::*field);
// Redis enters each directory as it reads it, so a relative one continues from the one before.
SettingType working_directory(std::string Settings::*field);
SettingType addresses(std::vector<std::string> Settings::*field);

inline SettingType only_default() { return {}; }
inline SettingType only_default_list() { return {.several_words = true}; }

}  // namespace spillway::setting_types
