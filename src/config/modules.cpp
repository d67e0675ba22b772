#include "config/modules.h"

#include <fmt/core.h>

#include <cstddef>
#include <filesystem>

#include "config/setting_table.h"
#include "spillway/text.h"

namespace spillway {
namespace {

std::string_view setting_for(std::string_view argument) {
  if (equals_ignoring_case(argument, "ERROR_RATE")) return "bf-error-rate";
  if (equals_ignoring_case(argument, "INITIAL_SIZE")) return "bf-initial-size";
  if (equals_ignoring_case(argument, "CF_MAX_EXPANSIONS")) return "cf-max-expansions";
  throw SettingError("RedisBloom takes only ERROR_RATE, INITIAL_SIZE and CF_MAX_EXPANSIONS");
}

}  // namespace

void load_module(Settings& settings, std::string_view path,
                 std::span<const std::string> arguments) {
  const std::string file = std::filesystem::path(path).filename();
  const std::string name = to_lower(file);
  if (name.find("redisbloom") == std::string::npos && name.find("rebloom") == std::string::npos) {
    throw SettingError(fmt::format(
        "Spillway cannot load {}: it has RedisBloom built in, and no other module", quote(file)));
  }
  if (arguments.size() % 2 != 0) throw SettingError("RedisBloom's arguments come in pairs");
  for (std::size_t index = 0; index < arguments.size(); index += 2) {
    find_setting(setting_for(arguments[index]))->set(settings, arguments[index + 1]);
  }
}

}  // namespace spillway
