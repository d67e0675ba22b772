#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "spillway/resp/encoding.h"

// Commands, appended to the text of an Output.
namespace spillway::tool {

inline void put_header(std::string& out, char marker, std::uint64_t number) {
  std::array<char, resp::kHeaderBytesMax> header{};
  out.append(header.data(),
             resp::put_header(header.data(), marker, static_cast<std::int64_t>(number)));
}

inline void put_word(std::string& out, std::string_view word) {
  put_header(out, '$', word.size());
  out.append(word).append("\r\n");
}

// The caller adds `more_words` after these.
inline void put_command(std::string& out, std::initializer_list<std::string_view> words,
                        std::uint64_t more_words = 0) {
  put_header(out, '*', words.size() + more_words);
  for (const std::string_view word : words) put_word(out, word);
}

}  // namespace spillway::tool
