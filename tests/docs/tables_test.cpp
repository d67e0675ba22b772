// Makes the manual's tables from the product's. With SPILLWAY_UPDATE_DOCS set it writes them into
// the pages, and otherwise it checks that they are there.

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "commands/command_table.h"
#include "config/setting_groups.h"
#include "server/metrics.h"
#include "support/temp_directory.h"

namespace spillway {
namespace {

// The first table under a heading.
void expect_table(std::string_view page, std::string_view heading, const std::string& table) {
  const std::string path = fmt::format("{}/docs/{}", SPILLWAY_SOURCE_DIR, page);
  std::string text = read_file(path);
  const std::size_t before = text.find("\n|", text.find(fmt::format("# {}\n", heading)));
  ASSERT_NE(before, std::string::npos) << page << " has no table under " << heading;
  const std::size_t size = std::min(text.find("\n\n", before), text.size() - 1) - before;
  if (std::getenv("SPILLWAY_UPDATE_DOCS") != nullptr) {
    return write_file(path, text.replace(before + 1, size, table));
  }
  EXPECT_EQ(text.substr(before + 1, size), table)
      << page << " is stale: run tools/build.sh update-docs";
}

std::string table_of(const SettingRows& rows) {
  std::string table = "| Name | Default | Live | Meaning |\n|---|---|---|---|\n";
  for (const auto& [setting, meaning] : rows) {
    table += fmt::format("| `{}` | `{}` | {} | {}{} |\n", setting.name,
                         setting.default_value.empty() ? R"("")" : setting.default_value,
                         setting.mutability == Mutability::kLive ? "yes" : "no", meaning,
                         setting.alias.empty() ? "" : fmt::format(" Also `{}`.", setting.alias));
  }
  return table;
}

std::string name_of(const Command& command) {
  return fmt::format("`{}`", absl::AsciiStrToUpper(std::string(command.spec->last_name())));
}

using NamesByKey = std::map<std::string, std::set<std::string>>;

std::string table_of(std::string_view key_title, std::string_view title, const NamesByKey& rows) {
  std::string table = fmt::format("| {} | {} |\n|---|---|\n", key_title, title);
  for (const auto& [key, names] : rows) {
    table += fmt::format("| {} | {} |\n", key, fmt::join(names, " "));
  }
  return table;
}

TEST(ManualTest, HasEverySetting) {
  for (const SettingGroup& group : setting_groups()) {
    expect_table("settings.md", group.title, table_of(group.rows));
  }
}

TEST(ManualTest, HasEveryCommand) {
  NamesByKey groups;
  NamesByKey containers;
  for (const Command& command : top_level_commands()) {
    groups[std::string(command.group)].insert(name_of(command));
    for (const Command& each : command.subcommands) {
      containers[name_of(command)].insert(name_of(each));
    }
  }
  expect_table("commands.md", "Commands", table_of("Group", "Commands", groups));
  expect_table("commands.md", "Subcommands", table_of("Command", "Subcommands", containers));
}

TEST(ManualTest, HasEveryMetric) {
  std::string table = "| Metric | Meaning |\n|---|---|\n";
  for (const prometheus::MetricFamily& family : to_metrics(nullptr)) {
    table += fmt::format("| `{}` | {} |\n", family.name, family.help);
  }
  expect_table("monitoring.md", "Metrics", table);
}

}  // namespace
}  // namespace spillway
