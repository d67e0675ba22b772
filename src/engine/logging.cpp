#include "engine/logging.h"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/syslog_sink.h>
#include <spdlog/spdlog.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "config/setting.h"
#include "spillway/text.h"

namespace spillway {
namespace {

// The logger that writes everywhere but to the console.
constexpr const char* kRecords = "records";

// Opens its file for each message, so that logrotate may move the file and need tell nobody.
class ReopeningSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit ReopeningSink(std::string path) : path_(std::move(path)) {
    if (std::ofstream(path_, std::ios::app)) return;
    const std::string cause = std::generic_category().message(errno);
    throw SettingError("cannot open logfile " + quote(path_) + ": " + cause);
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    std::ofstream(path_, std::ios::app) << std::string_view(line.data(), line.size());
  }
  void flush_() override {}

  const std::string path_;
};

// "user", or "local0" to "local7", whose codes are evenly spaced.
int facility_code(std::string_view name) {
  return name == "user" ? LOG_USER : LOG_LOCAL0 + (name.back() - '0') * (LOG_LOCAL1 - LOG_LOCAL0);
}

}  // namespace

void start_logging(const Settings& settings) {
  std::vector<spdlog::sink_ptr> records;
  if (!settings.logfile.empty()) {
    // As in Redis, a relative path starts from `dir`.
    records.push_back(
        std::make_shared<ReopeningSink>(std::filesystem::path(settings.dir) / settings.logfile));
  }
  if (settings.syslog_enabled) {
    records.push_back(std::make_shared<spdlog::sinks::syslog_sink_mt>(
        settings.syslog_ident, LOG_PID | LOG_NDELAY, facility_code(settings.syslog_facility),
        false));
  }
  spdlog::register_logger(
      std::make_shared<spdlog::logger>(kRecords, records.begin(), records.end()));

  std::vector<spdlog::sink_ptr>& sinks = spdlog::default_logger_raw()->sinks();
  if (!settings.logfile.empty()) sinks.clear();
  sinks.insert(sinks.end(), records.begin(), records.end());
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
  if (const auto records = spdlog::get(kRecords)) records->critical(reason);
}

}  // namespace spillway
