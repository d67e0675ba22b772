#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "config/settings.h"

namespace spillway {

// What `rename-command` makes of the names that clients and scripts use. The log keeps the true
// ones.
class CommandNames {
 public:
  // Throws SettingError, naming the line.
  explicit CommandNames(const Settings& settings);

  bool changed() const { return !changes_.empty(); }
  // Nothing for a name that has been taken away.
  std::optional<std::string_view> true_name(std::string_view name) const;

 private:
  std::map<std::string, std::optional<std::string_view>> changes_;
};

}  // namespace spillway
