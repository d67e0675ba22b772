#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "spillway/clock.h"
#include "tools/spillway/escaping.h"

namespace spillway::tool {

// Appends JSON Lines piece by piece, so that a line may be larger than memory. The caller may empty
// the text between any two calls.
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  JsonWriter& open_object() { return open("{", '}'); }
  JsonWriter& open_array() { return open("[", ']'); }
  // How many objects and arrays are open.
  std::size_t depth() const { return closers_.size(); }
  JsonWriter& close() { return close_to(depth() - 1); }
  JsonWriter& close_to(std::size_t open_ones) {
    for (; depth() > open_ones; closers_.pop_back()) {
      out_ += closers_.back();
      after_value_ = true;
    }
    return *this;
  }
  void end_line() {
    close_to(0);
    out_ += '\n';
    after_value_ = false;
  }

  // It must need no escaping.
  JsonWriter& name(std::string_view word) {
    raw("\"");
    out_.append(word).append("\":");
    after_value_ = false;
    return *this;
  }
  JsonWriter& bytes(std::string_view text) {
    raw("");
    append_json(out_, text);
    return *this;
  }
  template <typename Integer>
  JsonWriter& number(Integer value) {
    const fmt::format_int digits(value);
    return raw({digits.data(), digits.size()});
  }
  template <typename Integer>
  JsonWriter& number(std::optional<Integer> value) {
    return value ? number(*value) : raw("null");
  }
  // In Unix milliseconds.
  JsonWriter& time(std::optional<UnixMillis> when) {
    return when ? number(to_unix_ms(*when)) : raw("null");
  }
  JsonWriter& raw(std::string_view json) {
    if (after_value_) out_ += ',';
    out_ += json;
    after_value_ = true;
    return *this;
  }

 private:
  JsonWriter& open(std::string_view opener, char closer) {
    raw(opener);
    closers_ += closer;
    after_value_ = false;
    return *this;
  }

  std::string& out_;
  std::string closers_;
  bool after_value_ = false;
};

}  // namespace spillway::tool
