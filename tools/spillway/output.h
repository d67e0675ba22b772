#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace spillway::tool {

// Writes to standard output at once. Throws std::system_error if it cannot.
void print(std::string_view text);

// Standard output for what is streamed. Append to `text`, and call `drain` often and `flush` last.
struct Output {
  static constexpr std::size_t kBufferBytes = std::size_t{64} * 1024;

  void drain() {
    if (text.size() >= kBufferBytes) flush();
  }
  void flush() {
    print(text);
    text.clear();
  }

  std::string text;
};

// A line on standard error.
void warn(std::string_view message);

}  // namespace spillway::tool
