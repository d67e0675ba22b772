#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "spillway/byte_buffer.h"

namespace spillway::resp {

// A marker, a 64-bit number with its sign, and CRLF.
constexpr std::size_t kHeaderBytesMax = 23;

inline char* put_line_end(char* out) {
  out[0] = '\r';
  out[1] = '\n';
  return out + 2;
}

inline char* put_header(char* out, char marker, std::int64_t number) {
  *out++ = marker;
  if (number >= 0 && number < 10) {
    *out++ = static_cast<char>('0' + number);
  } else if (number >= 0 && number < 100) {
    *out++ = static_cast<char>('0' + number / 10);
    *out++ = static_cast<char>('0' + number % 10);
  } else {
    out = std::to_chars(out, out + 20, number).ptr;
  }
  return put_line_end(out);
}

inline void append_header(ByteBuffer& out, char marker, std::int64_t number) {
  out.extend_to(put_header(out.room(kHeaderBytesMax).data(), marker, number));
}

inline void append_bulk(ByteBuffer& out, std::string_view bytes) {
  char* next = out.room(kHeaderBytesMax + bytes.size() + 2).data();
  next = put_header(next, '$', static_cast<std::int64_t>(bytes.size()));
  out.extend_to(put_line_end(next + bytes.copy(next, bytes.size())));
}

inline void append_command(ByteBuffer& out, std::span<const std::string_view> words) {
  append_header(out, '*', static_cast<std::int64_t>(words.size()));
  for (const std::string_view word : words) append_bulk(out, word);
}

}  // namespace spillway::resp
