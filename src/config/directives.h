#pragma once

#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

// A line of a config file, or an option of the command line: a name and its values.
struct Directive {
  std::string place;
  std::vector<std::string> words;

  // Throws SettingError, naming the place and the setting.
  [[noreturn]] void refuse(std::string_view cause) const;
};

struct CommandLine {
  std::optional<std::string> config_file;
  bool reads_standard_input = false;
  std::vector<Directive> options;
};

// Both throw SettingError, and give only directives that have a name.
CommandLine parse_command_line(std::span<const std::string> arguments);
std::vector<Directive> read_directives(std::istream& input, std::string_view source);

}  // namespace spillway
