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

// The system would stop reading at the NUL, and use another name than the one given.
std::string_view without_nul(std::string_view value) {
  if (value.find('\0') != std::string_view::npos) {
    throw SettingError("argument must not contain a NUL byte");
  }
  return value;
}

std::int64_t parse_memory_or_percent(std::string_view value) {
  constexpr const char* kMalformed = "argument must be a memory or percent value";
  if (value.ends_with('%')) {
    const std::optional<std::int64_t> percent = parse_integer(value.substr(0, value.size() - 1));
    if (!percent || *percent < 0) throw SettingError(kMalformed);
    if (*percent > 100) throw SettingError("percentage argument must be less or equal to 100");
    return -*percent;
  }
  try {
    return static_cast<std::int64_t>(parse_memory(value, 0, kInt64Max));
  } catch (const SettingError&) {
    throw SettingError(kMalformed);
  }
}

std::uint32_t parse_permissions(std::string_view value) {
  const char* const end = value.data() + value.size();
  std::uint32_t bits = 0;
  const auto [digits_end, error] = std::from_chars(value.data(), end, bits, 8);
  if (error != std::errc() || digits_end != end) {
    throw SettingError("argument couldn't be parsed as an octal number");
  }
  if (bits > 0777) refuse_outside(0, 777);
  return bits;
}

}  // namespace

std::int64_t parse_bounded(std::string_view value, std::int64_t min, std::int64_t max) {
  const std::optional<std::int64_t> number = parse_integer(value);
  if (!number) throw SettingError("argument couldn't be parsed into an integer");
  if (*number < min || *number > max) refuse_outside(min, max);
  return *number;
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

std::size_t parse_choice(std::string_view value, std::span<const std::string_view> names) {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return equals_ignoring_case(name, value); });
  if (found == names.end()) {
    throw SettingError(
        fmt::format("argument(s) must be one of the following: {}", fmt::join(names, ", ")));
  }
  return static_cast<std::size_t>(found - names.begin());
}

bool parse_yes_or_no(std::string_view value) {
  const bool yes = equals_ignoring_case(value, "yes");
  if (!yes && !equals_ignoring_case(value, "no")) {
    throw SettingError("argument must be 'yes' or 'no'");
  }
  return yes;
}

std::vector<std::string> words_of(std::string_view value) {
  if (value.empty()) return {};
  return absl::StrSplit(std::string(value), ' ');
}

SettingType yes_or_no(bool Settings::*field) {
  return {.parse = [=](Settings& settings,
                       std::string_view value) { settings.*field = parse_yes_or_no(value); },
          .print = [=](const Settings& settings) { return settings.*field ? "yes" : "no"; }};
}

SettingType memory(std::uint64_t Settings::*field, std::uint64_t min, std::uint64_t max) {
  return {.parse = [=](Settings& settings,
                       std::string_view value) { settings.*field = parse_memory(value, min, max); },
          .print = [=](const Settings& settings) { return std::to_string(settings.*field); }};
}

SettingType memory_or_percent(std::int64_t Settings::*field) {
  return {
      .parse = [=](Settings& settings,
                   std::string_view value) { settings.*field = parse_memory_or_percent(value); },
      .print =
          [=](const Settings& settings) {
            const std::int64_t number = settings.*field;
            return number < 0 ? fmt::format("{}%", -number) : std::to_string(number);
          }};
}

SettingType permissions(std::uint32_t Settings::*field) {
  return {.parse = [=](Settings& settings,
                       std::string_view value) { settings.*field = parse_permissions(value); },
          .print = [=](const Settings& settings) { return fmt::format("{:o}", settings.*field); }};
}

SettingType keyword(std::string Settings::*field, const std::vector<std::string_view>& names) {
  return {
      .parse = [=](Settings& settings,
                   std::string_view value) { settings.*field = names[parse_choice(value, names)]; },
      .print = text(field).print};
}

SettingType text(std::string Settings::*field) {
  return {.parse = [=](Settings& settings,
                       std::string_view value) { settings.*field = without_nul(value); },
          .print = [=](const Settings& settings) { return settings.*field; }};
}

SettingType secret(std::string Settings::*field) {
  return {.parse = [=](Settings& settings, std::string_view value) { settings.*field = value; },
          .print = text(field).print,
          .secret = true};
}

SettingType entry_name(std::string Settings::*field, std::string_view setting,
                       std::string_view kind) {
  return {.parse =
              [=](Settings& settings, std::string_view value) {
                if (value.empty()) throw SettingError(fmt::format("{} can't be empty", setting));
                if (value.find_first_of("/\\") != std::string_view::npos || value == "." ||
                    value == "..") {
                  throw SettingError(fmt::format("{} can't be a path, just a {}", setting, kind));
                }
                settings.*field = without_nul(value);
              },
          .print = text(field).print};
}

SettingType working_directory(std::string Settings::*field) {
  return {.parse =
              [=](Settings& settings, std::string_view value) {
                if (value.empty()) throw SettingError("argument must not be empty");
                const std::filesystem::path before = settings.*field == "." ? "" : settings.*field;
                settings.*field = before / without_nul(value);
              },
          .print = text(field).print};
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
