#include "config/directives.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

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
constexpr const char* kCommandLine = "command line";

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

std::vector<Directive> read_directives(std::istream& input, std::string_view source) {
  std::string text = read_text(input, source);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  absl::StrReplaceAll({{"\r\n", "\n"}, {"\r", "\n"}}, &text);

  std::vector<Directive> directives;
  std::size_t line_number = 0;
  for (const absl::string_view whole_line : absl::StrSplit(text, '\n')) {
    ++line_number;
    const std::string line(absl::StripAsciiWhitespace(whole_line));
    if (line.empty() || line.starts_with('#')) continue;
    directives.push_back(split_directive(line, fmt::format("{}, line {}", source, line_number)));
  }
  return directives;
}

}  // namespace spillway
