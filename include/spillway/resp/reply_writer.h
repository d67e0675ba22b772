#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "spillway/byte_buffer.h"
#include "spillway/resp/encoding.h"

namespace spillway::resp {

enum class Protocol : std::uint8_t { kResp2 = 2, kResp3 = 3 };

// Where replies go. Bytes collect in `tail`, and the sink may move them elsewhere when asked.
class ReplySink {
 public:
  static constexpr std::size_t kTailBytesMax = 256 * kKiB;

  virtual ~ReplySink() = default;

  // Called when `tail` has outgrown kTailBytesMax.
  virtual void retire_tail() = 0;
  // Leaves a gap at the end of what is written so far. Gaps are filled innermost first.
  virtual void open_gap() = 0;
  virtual void fill_gap(std::string_view bytes) = 0;
  // Places are counted in bytes from the start of all replies.
  virtual std::uint64_t end() const = 0;
  // Of what is not yet sent.
  virtual void take_back(std::uint64_t start) = 0;

  ByteBuffer tail;
};

// Writes replies in the shape that the client's protocol version gives them.
class ReplyWriter {
 public:
  explicit ReplyWriter(ReplySink& sink) : sink_(sink) {}

  ReplySink& sink() { return sink_; }
  Protocol protocol() const { return protocol_; }
  void set_protocol(Protocol protocol) { protocol_ = protocol; }

  void ok() { sink_.tail.append("+OK\r\n"); }
  void status(std::string_view text) { line('+', text); }
  // `text` starts with the error's code: "ERR ...".
  void error(std::string_view text) { line('-', text); }
  void integer(std::int64_t number) { append_header(sink_.tail, ':', number); }
  void count(std::size_t number) { header(':', number); }
  void boolean(bool value) {
    resp3() ? sink_.tail.append(value ? "#t\r\n" : "#f\r\n") : integer(value ? 1 : 0);
  }
  void big_number(std::string_view digits) { resp3() ? line('(', digits) : bulk(digits); }
  void null() { sink_.tail.append(resp3() ? "_\r\n" : "$-1\r\n"); }
  void null_array() { sink_.tail.append(resp3() ? "_\r\n" : "*-1\r\n"); }

  void bulk(std::string_view bytes) {
    append_bulk(sink_.tail, bytes);
    limit_tail();
  }

  // A number that is already formatted: RESP3's double, or a bulk string.
  void real(std::string_view digits) { resp3() ? line(',', digits) : bulk(digits); }

  // Text for people: RESP3's verbatim string, or a bulk string.
  void verbatim(std::string_view text, std::string_view three_letter_format = "txt") {
    if (!resp3()) return bulk(text);
    header('=', text.size() + 4);
    sink_.tail.append(three_letter_format);
    sink_.tail.append(":");
    sink_.tail.append(text);
    sink_.tail.append("\r\n");
  }

  void array(std::size_t elements) { header('*', elements); }
  void set(std::size_t members) { header(resp3() ? '~' : '*', members); }
  void push(std::size_t elements) { header(resp3() ? '>' : '*', elements); }
  void map(std::size_t pairs) { resp3() ? header('%', pairs) : header('*', 2 * pairs); }

  // For an array whose length is known only once its elements are written.
  void begin_array() { sink_.open_gap(); }
  void end_array(std::size_t elements) { fill_gap('*', elements); }
  // The same array, as a set or a map.
  void end_map(std::size_t pairs) { resp3() ? fill_gap('%', pairs) : fill_gap('*', 2 * pairs); }
  void end_set(std::size_t members) { fill_gap(resp3() ? '~' : '*', members); }

  // A bulk string of `size` that is written in pieces, and then ended.
  void begin_bulk(std::size_t size) { header('$', size); }
  void bulk_piece(std::string_view bytes) {
    sink_.tail.append(bytes);
    limit_tail();
  }
  void end_bulk() { bulk_piece("\r\n"); }

  bool resp3() const { return protocol_ == Protocol::kResp3; }

 private:
  void limit_tail() {
    if (sink_.tail.size() > ReplySink::kTailBytesMax) [[unlikely]] {
      sink_.retire_tail();
    }
  }

  void fill_gap(char marker, std::size_t number) {
    char text[kHeaderBytesMax];
    sink_.fill_gap({text, put_header(text, marker, static_cast<std::int64_t>(number))});
  }

  void header(char marker, std::size_t number) {
    append_header(sink_.tail, marker, static_cast<std::int64_t>(number));
  }

  // Line breaks become blanks, so that users' text cannot pass for a further reply.
  void line(char marker, std::string_view text) {
    char* out = sink_.tail.room(text.size() + 3).data();
    *out++ = marker;
    out = std::replace_copy_if(
        text.begin(), text.end(), out, [](char c) { return c == '\r' || c == '\n'; }, ' ');
    sink_.tail.extend_to(put_line_end(out));
  }

  ReplySink& sink_;
  Protocol protocol_ = Protocol::kResp2;
};

}  // namespace spillway::resp
