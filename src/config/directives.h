#pragma once

#include <cstddef>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

// The place of every option.
inline constexpr const char* kCommandLine = "command line";

// A line of a config file, or an option of the command line: a name and its values.
struct Directive {
  std::string place;
  std::vector<std::string> words;
  // Its index among the `split_lines` of its file.
  std::size_t line = 0;

  // Throws SettingError, naming the place and the setting.
  [[noreturn]] void refuse(std::string_view cause) const;
};

struct CommandLine {
  std::optional<std::string> config_file;
  bool reads_standard_input = false;
  std::vector<Directive> options;
};

// Throws SettingError if it cannot be read, or is too large for a config file.
std::string read_text(std::istream& input, std::string_view source);
std::string_view without_byte_order_mark(std::string_view text);
// Each with its end: LF, CRLF or CR.
std::vector<std::string_view> split_lines(std::string_view text);

// Both throw SettingError, and give only directives that have a name.
CommandLine parse_command_line(std::span<const std::string> arguments);
std::vector<Directive> parse_directives(std::string_view text, std::string_view source);

}  // namespace spillway
