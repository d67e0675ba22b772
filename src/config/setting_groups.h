#pragma once

#include <string_view>
#include <vector>

#include "config/setting.h"

// The settings that have an effect. The table of settings and the tables of docs/settings.md are
// both made from these.
namespace spillway {

struct SettingRow {
  // Its name, type with its range, default, what CONFIG SET may do, and an alias if there is one.
  Setting setting;
  // In Markdown.
  std::string_view meaning;
};
using SettingRows = std::vector<SettingRow>;

struct SettingGroup {
  std::string_view title;
  SettingRows rows;
};

std::vector<SettingGroup> setting_groups();

SettingRows network_settings();
SettingRows tls_settings();
SettingRows access_settings();
SettingRows replication_settings();
SettingRows filter_settings();

}  // namespace spillway
