#include "engine/info.h"

#include <algorithm>

#include "config/setting_table.h"
#include "engine/components.h"
#include "engine/info_report.h"
#include "engine/observation.h"
#include "keyspace/unit.h"

namespace spillway {
namespace {

struct Section {
  std::string_view title;
  void (*write)(InfoReport&);
  bool by_default = true;
};

constexpr Section kSections[] = {
    {"Server", info_sections::server},
    {"Clients", info_sections::clients},
    {"Memory", info_sections::memory},
    {"Persistence", info_sections::persistence},
    {"Threads", info_sections::threads},
    {"Stats", info_sections::stats},
    {"Replication", info_sections::replication},
    {"CPU", info_sections::cpu},
    {"Modules", info_sections::modules},
    {"Commandstats", info_sections::commandstats, false},
    {"Errorstats", info_sections::errorstats},
    {"Latencystats", info_sections::latencystats, false},
    {"Cluster", info_sections::cluster},
    {"Storage", info_sections::storage},
    {"Keyspace", info_sections::keyspace},
};

void append_with_stand_ins(std::string& out, std::string_view text, std::string_view unsafe) {
  for (const char c : text) out += unsafe.find(c) == std::string_view::npos ? c : '_';
}

}  // namespace

void InfoReport::add_line(std::string_view field, std::string_view value) {
  append_with_stand_ins(text, field, "#:\r\n");
  text += ':';
  append_with_stand_ins(text, value, "\r\n");
  text += "\r\n";
}

void InfoReport::add_bytes(std::string_view field, std::uint64_t bytes) {
  add(field, bytes);
  auto scaled = static_cast<double>(bytes);
  std::string_view units = "BKMGTP";
  for (; scaled >= 1024 && units.size() > 1; units.remove_prefix(1)) scaled /= 1024;
  add(fmt::format("{}_human", field),
      fmt::format("{:.{}f}{}", scaled, bytes < 1024 ? 0 : 2, units.front()));
}

void InfoReport::add_setting(std::string_view field, std::string_view setting) {
  add(field, find_setting(setting)->get(parts.settings));
}

std::string report_info(Components& parts, const std::vector<std::string>& sections, Unit& unit) {
  const auto named = [&](std::string_view name) {
    return std::ranges::find(sections, name) != sections.end();
  };
  const bool all = named("all") || named("everything");
  const bool usual = all || sections.empty() || named("default");
  // The hot and cold keys add up to the keyspace's counts only once blind writes are settled.
  if (usual || named("keyspace")) {
    for (std::uint32_t index = 0; index < parts.databases.size(); ++index) unit.count_keys(index);
  }
  InfoReport report(parts, unit);
  for (const Section& section : kSections) {
    if (!(section.by_default ? usual : all) && !named(to_lower(section.title))) continue;
    report.text += fmt::format("{}# {}\r\n", report.text.empty() ? "" : "\r\n", section.title);
    section.write(report);
  }
  return std::move(report.text);
}

Observation take_observation(Components& parts) {
  const Activity& activity = *parts.services.activity;
  Unit unit(parts.databases, nullptr, parts.clock.now());
  Observation observation{.info = report_info(parts,
                                              {"server", "clients", "memory", "persistence",
                                               "stats", "replication", "cpu", "storage"},
                                              unit),
                          .tracks_latency = parts.settings.latency_tracking,
                          .errors = activity.errors().by_code(),
                          .replication = parts.replication.status()};
  for (const CommandSpec* spec : all_commands()) {
    const CommandStatistics* const statistics = activity.statistics_of(*spec);
    if (statistics != nullptr) observation.commands.emplace(spec->name, *statistics);
  }
  return observation;
}

}  // namespace spillway
