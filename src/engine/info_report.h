#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace spillway {

struct Components;
class Unit;

// INFO's text as it is written, and what that is read from.
class InfoReport {
 public:
  InfoReport(Components& components, Unit& asking_unit) : parts(components), unit(asking_unit) {}

  template <typename Value>
  void add(std::string_view field, const Value& value) {
    add_line(field, fmt::format("{}", value));
  }
  void add(std::string_view field, bool value) { add_line(field, value ? "1" : "0"); }
  // To two places.
  void add(std::string_view field, double value) { add_line(field, fmt::format("{:.2f}", value)); }
  void add_status(std::string_view field, bool failed) { add_line(field, failed ? "err" : "ok"); }
  // The field, and the same again for people.
  void add_bytes(std::string_view field, std::uint64_t bytes);
  void add_setting(std::string_view field, std::string_view setting);

  Components& parts;
  Unit& unit;
  std::string text;

 private:
  // Users' text in either cannot pass for another field or section.
  void add_line(std::string_view field, std::string_view value);
};

// Each writes one section's fields.
namespace info_sections {

void server(InfoReport& report);
void clients(InfoReport& report);
void memory(InfoReport& report);
void persistence(InfoReport& report);
void threads(InfoReport& report);
void stats(InfoReport& report);
void replication(InfoReport& report);
void cpu(InfoReport& report);
void modules(InfoReport& report);
void commandstats(InfoReport& report);
void errorstats(InfoReport& report);
void latencystats(InfoReport& report);
void cluster(InfoReport& report);
void storage(InfoReport& report);
void keyspace(InfoReport& report);

}  // namespace info_sections
}  // namespace spillway
