#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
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

inline constexpr auto kInt32Max = std::numeric_limits<std::int32_t>::max();
inline constexpr auto kUint32Max = std::numeric_limits<std::uint32_t>::max();
inline constexpr auto kInt64Max = std::numeric_limits<std::int64_t>::max();
inline constexpr auto kUint64Max = std::numeric_limits<std::uint64_t>::max();

std::int64_t parse_bounded(std::string_view value, std::int64_t min, std::int64_t max);
// Bytes, with an optional unit such as "mb".
std::uint64_t parse_memory(std::string_view value, std::uint64_t min, std::uint64_t max);
std::size_t parse_choice(std::string_view value, std::span<const std::string_view> names);
bool parse_yes_or_no(std::string_view value);
// Split at each blank. An empty value has none.
std::vector<std::string> words_of(std::string_view value);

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
SettingType memory(std::uint64_t Settings::*field, std::uint64_t min, std::uint64_t max);
// A percentage is kept as a negative number.
SettingType memory_or_percent(std::int64_t Settings::*field);
SettingType permissions(std::uint32_t Settings::*field);
// A choice that is kept as its name.
SettingType keyword(std::string Settings::*field, const std::vector<std::string_view>& names);
// Any bytes but NUL.
SettingType text(std::string Settings::*field);
// Any bytes.
SettingType secret(std::string Settings::*field);
// The name of an entry of `dir`. `setting` and `kind` word the refusal.
SettingType entry_name(std::string Settings::*field, std::string_view setting,
                       std::string_view kind);
// Redis enters each directory as it reads it, so a relative one continues from the one before.
SettingType working_directory(std::string Settings::*field);
SettingType addresses(std::vector<std::string> Settings::*field);

}  // namespace spillway::setting_types
