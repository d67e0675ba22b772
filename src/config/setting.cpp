#include "config/setting.h"

namespace spillway {

void Setting::set(Settings& settings, std::string_view value) const {
  if (is_unused()) {
    settings.unused.insert_or_assign(std::string(name), type.check(value));
  } else {
    type.parse(settings, value);
  }
}

std::string Setting::get(const Settings& settings) const {
  if (!is_unused()) return type.print(settings);
  const auto given = settings.unused.find(name);
  return given == settings.unused.end() ? std::string(default_value) : given->second;
}

}  // namespace spillway
