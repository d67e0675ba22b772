#pragma once

#include "config/setting.h"

// The types of the settings whose values have a grammar of their own. Each serves one field.
namespace spillway::setting_types {

SettingType save_rules();
// A value changes only the classes of clients that it names.
SettingType output_limits();
SettingType event_classes();
SettingType percentiles();
SettingType primary();

}  // namespace spillway::setting_types
