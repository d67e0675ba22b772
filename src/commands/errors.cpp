#include "commands/errors.h"

#include <fmt/core.h>

#include "spillway/text.h"

namespace spillway::errors {

std::string_view excerpt(std::string_view word, std::size_t bytes_max) {
  word = word.substr(0, bytes_max);
  return word.substr(0, word.find('\0'));
}

std::string wrong_arity(std::string_view command) {
  return fmt::format("ERR wrong number of arguments for '{}' command", to_lower(command));
}

}  // namespace spillway::errors
