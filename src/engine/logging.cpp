#include "engine/logging.h"

#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>

#include <array>
#include <filesystem>
#include <iostream>

namespace spillway {

void start_logging(const Settings& settings) {
  if (!settings.logfile.empty()) {
    // As in Redis, a relative path starts from `dir`.
    spdlog::set_default_logger(
        spdlog::basic_logger_mt("file", std::filesystem::path(settings.dir) / settings.logfile));
  }
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %P %^%l%$: %v");
  spdlog::flush_on(spdlog::level::trace);
  set_log_level(settings.loglevel);
}

void set_log_level(LogLevel level) {
  using spdlog::level::level_enum;
  constexpr std::array kLevels = {level_enum::trace, level_enum::debug, level_enum::info,
                                  level_enum::warn, level_enum::off};
  spdlog::set_level(kLevels[static_cast<std::size_t>(level)]);
}

void report_failure(std::string_view reason) {
  std::cerr << "spillway-server: " << reason << std::endl;
  if (const auto file = spdlog::get("file")) file->critical(reason);
}

}  // namespace spillway
