#include "commands/errors.h"

#include <fmt/core.h>

#include "spillway/text.h"

namespace spillway::errors {

std::string_view up_to_zero_byte(std::string_view word) { return word.substr(0, word.find('\0')); }

std::string_view excerpt(std::string_view word, std::size_t bytes_max) {
  return up_to_zero_byte(word.substr(0, bytes_max));
}

std::string wrong_arity(std::string_view command) {
  return fmt::format("ERR wrong number of arguments for '{}' command", to_lower(command));
}

std::string bad_subcommand(std::string_view container, std::string_view subcommand) {
  return fmt::format("ERR unknown subcommand or wrong number of arguments for '{}'. Try {} HELP.",
                     excerpt(subcommand), container);
}

}  // namespace spillway::errors
