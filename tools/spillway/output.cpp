#include "tools/spillway/output.h"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "tools/spillway/escaping.h"

namespace spillway::tool {

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void warn(std::string_view message) {
  std::fputs(("spillway: " + printable_message(message) + '\n').c_str(), stderr);
}

}  // namespace spillway::tool
