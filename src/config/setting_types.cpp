#include "config/setting_types.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>

#include "spillway/byte_buffer.h"
#include "spillway/text.h"

namespace spillway::setting_types {
namespace {

template <typename Number>
[[noreturn]] void refuse_outside(Number min, Number max) {
  throw SettingError(fmt::format("argument must be between {} and {} inclusive", min, max));
}

std::uint64_t unit_bytes(std::string_view unit) {
  constexpr std::pair<std::string_view, std::uint64_t> kUnits[] = {
      {"", 1},          {"b", 1},     {"k", 1'000},         {"kb", kKiB},
      {"m", 1'000'000}, {"mb", kMiB}, {"g", 1'000'000'000}, {"gb", kGiB}};
  for (const auto& [name, bytes] : kUnits) {
    if (equals_ignoring_case(unit, name)) return bytes;
  }
  throw SettingError("argument must be a memory value");
}

// No digits at all count as 0, as in Redis.
std::uint64_t parse_memory(std::string_view value, std::uint64_t min, std::uint64_t max) {
  const char* const end = value.data() + value.size();
  std::uint64_t count = 0;
  const auto [digits_end, error] = std::from_chars(value.data(), end, count);
  const std::uint64_t unit = unit_bytes({digits_end, end});
  if (error == std::errc::result_out_of_range || count > max / unit || count * unit < min) {
    refuse_outside(min, max);
  }
  return count * unit;
}

// The system would stop reading at the NUL, and use another name than the one given.
std::string_view without_nul(std::string_view value) {
  if (value.find('\0') != std::string_view::npos) {
    throw SettingError("argument must not contain a NUL byte");
  }
  return value;
}

}  // namespace

std::int64_t parse_bounded(std::string_view value, std::int64_t min, std::int64_t max) {
  const std::optional<std::int64_t> number = parse_integer(value);
  if (!number) throw SettingError("argument couldn't be parsed into an integer");
  if (*number < min || *number > max) refuse_outside(min, max);
  return *number;
}

std::size_t parse_choice(std::string_view value, std::span<const std::string_view> names) {
  const auto found = std::find(names.begin(), names.end(), to_lower(value));
  if (found == names.end()) {
    throw SettingError(
        fmt::format("argument(s) must be one of the following: {}", fmt::join(names, ", ")));
  }
  return static_cast<std::size_t>(found - names.begin());
}

SettingType yes_or_no(bool Settings::*field) {
  return {.parse =
              [=](Settings& settings, std::string_view value) {
                const bool yes = equals_ignoring_case(value, "yes");
                if (!yes && !equals_ignoring_case(value, "no")) {
                  throw SettingError("argument must be 'yes' or 'no'");
                }
                settings.*field = yes;
              },
          .print = [=](const Settings& settings) { return settings.*field ? "yes" : "no"; }};
}

SettingType memory(std::uint64_t Settings::*field, std::uint64_t min, std::uint64_t max) {
  return {.parse = [=](Settings& settings,
                       std::string_view value) { settings.*field = parse_memory(value, min, max); },
          .print = [=](const Settings& settings) { return std::to_string(settings.*field); }};
}

SettingType path(std::string Settings::*field) {
  return {.parse = [=](Settings& settings,
                       std::string_view value) { settings.*field = without_nul(value); },
          .print = [=](const Settings& settings) { return settings.*field; }};
}

SettingType working_directory(std::string Settings::*field) {
  return {.parse =
              [=](Settings& settings, std::string_view value) {
                if (value.empty()) throw SettingError("argument must not be empty");
                const std::filesystem::path before = settings.*field == "." ? "" : settings.*field;
                settings.*field = before / without_nul(value);
              },
          .print = path(field).print};
}

SettingType addresses(std::vector<std::string> Settings::*field) {
  return {
      .parse =
          [=](Settings& settings, std::string_view value) {
            constexpr std::size_t kAddressesMax = 16;
            std::vector<std::string> words =
                absl::StrSplit(std::string(without_nul(value)), ' ', absl::SkipEmpty());
            if (words.size() > kAddressesMax) {
              throw SettingError("Too many bind addresses specified.");
            }
            settings.*field = std::move(words);
          },
      .print =
          [=](const Settings& settings) { return fmt::to_string(fmt::join(settings.*field, " ")); },
      .several_words = true};
}

}  // namespace spillway::setting_types
