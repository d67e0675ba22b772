#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spillway {

// A whole RESP2 or RESP3 reply. A null has its marker, so "$-1", "*-1" and "_" all differ.
struct Reply {
  char marker = 0;
  std::string text;
  // A map's keys and values take turns.
  std::vector<Reply> elements;
  bool is_null = false;

  static Reply ok() { return status("OK"); }
  static Reply status(std::string_view text) { return {'+', std::string(text)}; }
  static Reply error(std::string_view text) { return {'-', std::string(text)}; }
  static Reply integer(std::int64_t number) { return {':', std::to_string(number)}; }
  static Reply bulk(std::string_view bytes) { return {'$', std::string(bytes)}; }
  static Reply real(std::string_view digits) { return {',', std::string(digits)}; }
  static Reply null() { return {.marker = '$', .is_null = true}; }
  static Reply null_array() { return {.marker = '*', .is_null = true}; }
  static Reply resp3_null() { return {.marker = '_', .is_null = true}; }
  static Reply array(std::vector<Reply> items) { return {'*', "", std::move(items)}; }
  static Reply map(std::vector<Reply> items) { return {'%', "", std::move(items)}; }
  static Reply set(std::vector<Reply> items) { return {'~', "", std::move(items)}; }
  static Reply bulks(const std::vector<std::string>& items);

  // Takes a reply off the front of `input`, or leaves it untouched if the reply is not whole.
  static std::optional<Reply> take(std::string_view& input);

  bool is_error() const { return marker == '-'; }
  std::int64_t number() const { return std::stoll(text); }
  // The text of each element.
  std::vector<std::string> texts() const;
  // A field of INFO's text.
  std::string field(std::string_view name) const;

  bool operator==(const Reply&) const = default;
};

std::ostream& operator<<(std::ostream& out, const Reply& reply);

// The request that a line in redis-cli's quoting stands for.
std::vector<std::string> words_of(std::string_view line);
std::string encode_request(const std::vector<std::string>& words);

}  // namespace spillway
