#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "spillway/clock.h"

namespace spillway::tool {

// "1.5 MiB" as text, and a plain number in JSON.
struct ByteCount {
  std::uint64_t bytes = 0;
};

// Nothing is null in JSON. A string may hold any bytes. A time is written in ISO 8601.
using Cell = std::variant<std::monostate, bool, std::uint64_t, std::string, ByteCount, UnixMillis>;

template <typename Value>
Cell cell_of(const std::optional<Value>& value) {
  return value ? Cell(*value) : Cell();
}

// In JSON, an array with an object for each row.
struct Table {
  std::vector<std::string> columns;
  // The column of numbers that the text draws as bars, if any.
  std::string bars;
  std::vector<std::vector<Cell>> rows;
};

// What a command has to say, for people and for programs alike. Names are in snake_case, as JSON
// has them. The text leaves out what is empty.
class Report {
 public:
  Report& add(std::string name, Cell value);
  Report& add_table(std::string name, Table table) {
    tables_.emplace_back(std::move(name), std::move(table));
    return *this;
  }
  // The report is still printed, but the exit code is 1.
  void fail() { failed_ = true; }

  bool failed() const { return failed_; }
  std::string text() const;
  // One line.
  std::string json() const;

 private:
  std::vector<std::pair<std::string, Cell>> facts_;
  std::vector<std::pair<std::string, Table>> tables_;
  bool failed_ = false;
};

std::string format_bytes(std::uint64_t bytes);
// In UTC, with milliseconds unless they are 0.
std::string format_time(UnixMillis time);

}  // namespace spillway::tool
