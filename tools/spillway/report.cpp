#include "tools/spillway/report.h"

#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "tools/spillway/escaping.h"

namespace spillway::tool {
namespace {

constexpr double kBarWidth = 30;
// One long name should not push all the other rows off the screen.
constexpr std::size_t kColumnWidthMax = 60;

struct TextOf {
  std::string operator()(std::monostate) const { return "-"; }
  std::string operator()(bool value) const { return value ? "yes" : "no"; }
  std::string operator()(std::uint64_t number) const { return std::to_string(number); }
  std::string operator()(const std::string& bytes) const { return printable(bytes); }
  std::string operator()(ByteCount count) const { return format_bytes(count.bytes); }
  std::string operator()(UnixMillis time) const { return format_time(time); }
};

struct JsonOf {
  std::string operator()(std::monostate) const { return "null"; }
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  std::string operator()(std::uint64_t number) const { return std::to_string(number); }
  std::string operator()(const std::string& bytes) const {
    std::string json;
    append_json(json, bytes);
    return json;
  }
  std::string operator()(ByteCount count) const { return std::to_string(count.bytes); }
  std::string operator()(UnixMillis time) const { return '"' + format_time(time) + '"'; }
};

std::string json_member(const std::string& name, const Cell& cell) {
  return fmt::format("\"{}\":{}", name, std::visit(JsonOf(), cell));
}

std::string label_of(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::optional<std::uint64_t> number_in(const Cell& cell) {
  if (const auto* count = std::get_if<ByteCount>(&cell)) return count->bytes;
  if (const auto* number = std::get_if<std::uint64_t>(&cell)) return *number;
  return std::nullopt;
}

// Each line gets one column more. The first line is the heading.
void append_column(std::vector<std::string>& lines, const Table& table, std::size_t column) {
  std::vector<std::string> texts = {label_of(table.columns[column])};
  bool numeric = false;
  for (const std::vector<Cell>& row : table.rows) {
    texts.push_back(std::visit(TextOf(), row.at(column)));
    numeric = numeric || number_in(row[column]).has_value();
  }
  std::size_t width = 0;
  for (const std::string& text : texts) width = std::max(width, text.size());
  width = std::min(width, kColumnWidthMax);
  for (std::size_t line = 0; line < lines.size(); ++line) {
    lines[line] += numeric ? fmt::format("  {:>{}}", texts[line], width)
                           : fmt::format("  {:<{}}", texts[line], width);
  }
}

void append_bars(std::vector<std::string>& lines, const Table& table, std::size_t column) {
  const auto value_of = [&](const std::vector<Cell>& row) {
    return static_cast<double>(number_in(row.at(column)).value_or(0));
  };
  double largest = 1;
  for (const std::vector<Cell>& row : table.rows) largest = std::max(largest, value_of(row));
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const double length = std::ceil(value_of(table.rows[row]) / largest * kBarWidth);
    lines[row + 1] += "  " + std::string(static_cast<std::size_t>(length), '#');
  }
}

std::string table_text(const Table& table) {
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    append_column(lines, table, column);
  }
  const auto barred = std::ranges::find(table.columns, table.bars);
  if (barred != table.columns.end()) {
    append_bars(lines, table, static_cast<std::size_t>(barred - table.columns.begin()));
  }
  std::string text;
  for (const std::string& line : lines) {
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string table_json(const Table& table) {
  std::vector<std::string> objects;
  for (const std::vector<Cell>& row : table.rows) {
    std::vector<std::string> members;
    std::ranges::transform(table.columns, row, std::back_inserter(members), json_member);
    objects.push_back(fmt::format("{{{}}}", fmt::join(members, ",")));
  }
  return fmt::format("[{}]", fmt::join(objects, ","));
}

}  // namespace

Report& Report::add(std::string name, Cell value) {
  facts_.emplace_back(std::move(name), std::move(value));
  return *this;
}

std::string Report::text() const {
  std::size_t width = 0;
  for (const auto& [name, cell] : facts_) {
    if (!std::holds_alternative<std::monostate>(cell)) width = std::max(width, name.size() + 1);
  }
  std::string text;
  for (const auto& [name, cell] : facts_) {
    if (std::holds_alternative<std::monostate>(cell)) continue;
    // A fact's text is often a message, in which names are quoted already.
    const auto* const message = std::get_if<std::string>(&cell);
    text += fmt::format("{:<{}} {}\n", label_of(name) + ':', width,
                        message ? printable_message(*message) : std::visit(TextOf(), cell));
  }
  for (const auto& [name, table] : tables_) {
    if (table.rows.empty()) continue;
    text += fmt::format("{}{}:\n{}", text.empty() ? "" : "\n", label_of(name), table_text(table));
  }
  return text;
}

std::string Report::json() const {
  std::vector<std::string> members;
  members.reserve(facts_.size() + tables_.size());
  for (const auto& [name, cell] : facts_) members.push_back(json_member(name, cell));
  for (const auto& [name, table] : tables_) {
    members.push_back(fmt::format("\"{}\":{}", name, table_json(table)));
  }
  return fmt::format("{{{}}}\n", fmt::join(members, ","));
}

std::string format_bytes(std::uint64_t bytes) {
  static constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}", amount, kUnits.at(unit));
}

std::string format_time(UnixMillis time) {
  const std::int64_t ms = to_unix_ms(time);
  return absl::FormatTime(ms % 1000 == 0 ? "%Y-%m-%dT%H:%M:%SZ" : "%Y-%m-%dT%H:%M:%E3SZ",
                          absl::FromUnixMillis(ms), absl::UTCTimeZone());
}

}  // namespace spillway::tool
