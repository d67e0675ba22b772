#include "config/setting.h"

#include "spillway/text.h"

namespace spillway {

void Setting::set(Settings& settings, std::string_view value) const {
  if (!supports_only_default()) return type.parse(settings, value);
  const bool is_keyword = default_value == "yes" || default_value == "no";
  if (is_keyword ? !equals_ignoring_case(value, default_value) : value != default_value) {
    throw SettingError("Spillway supports only the value " + quote(default_value));
  }
}

std::string Setting::get(const Settings& settings) const {
  return supports_only_default() ? std::string(default_value) : type.print(settings);
}

}  // namespace spillway
