#include "config/directives.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <istream>
#include <system_error>
#include <utility>

#include "config/setting.h"
#include "spillway/byte_buffer.h"
#include "spillway/text.h"

namespace spillway {
namespace {

constexpr std::size_t kFileBytesMax = 64 * kMiB;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

Directive split_directive(std::string_view line, std::string place) {
  if (line.find('\0') != std::string_view::npos) {
    throw SettingError(place + ": holds a NUL byte; a config file is plain text in UTF-8");
  }
  std::optional<std::vector<std::string>> words = split_words(line);
  if (!words) throw SettingError(place + ": unbalanced quotes");
  return {std::move(place), std::move(*words)};
}

}  // namespace

void Directive::refuse(std::string_view cause) const {
  // What follows the sign in a mistaken "name=value" may be a secret.
  std::string name = words.front();
  if (const std::size_t sign = name.find_first_of("=: "); sign != std::string::npos) {
    name = name.substr(0, sign + 1) + "...";
  }
  throw SettingError(fmt::format("{}: {}: {}", place, quote(name), cause));
}

CommandLine parse_command_line(std::span<const std::string> arguments) {
  CommandLine line;
  // An option's first value may itself start with "--". Only "--save" can go without one.
  bool value_is_due = false;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const std::string& argument = arguments[index];
    if (index == 0 && !argument.starts_with('-')) {
      line.config_file = argument;
    } else if (argument == "-" && (index == 0 || index + 1 == arguments.size())) {
      line.reads_standard_input = true;
    } else if (argument.starts_with("--") && !value_is_due) {
      line.options.push_back(split_directive(argument.substr(2), kCommandLine));
      value_is_due =
          line.options.back().words.size() <= 1 && !equals_ignoring_case(argument, "--save");
    } else {
      if (line.options.empty()) line.options.push_back({kCommandLine});
      line.options.back().words.push_back(argument);
      value_is_due = false;
    }
  }
  std::erase_if(line.options, [](const Directive& option) { return option.words.empty(); });
  return line;
}

std::string read_text(std::istream& input, std::string_view source) {
  std::string text;
  char chunk[16 * kKiB];
  while (input && text.size() <= kFileBytesMax) {
    input.read(chunk, sizeof chunk);
    text.append(chunk, static_cast<std::size_t>(input.gcount()));
  }
  if (text.size() > kFileBytesMax) {
    throw SettingError(fmt::format("{}: larger than {} MiB", source, kFileBytesMax / kMiB));
  }
  if (!input.eof()) {
    throw SettingError(
        fmt::format("{}: cannot be read: {}", source, std::generic_category().message(errno)));
  }
  return text;
}

std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
    lines.push_back(text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

std::vector<Directive> parse_directives(std::string_view text, std::string_view source) {
  const std::vector<std::string_view> lines = split_lines(without_byte_order_mark(text));
  std::vector<Directive> directives;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    std::string line(lines[index]);
    absl::StripAsciiWhitespace(&line);
    if (line.empty() || line.starts_with('#')) continue;
    directives.push_back(split_directive(line, fmt::format("{}, line {}", source, index + 1)));
    directives.back().line = index;
  }
  return directives;
}

}  // namespace spillway
