#include "commands/activity/error_counts.h"

#include <spdlog/spdlog.h>

#include <cstddef>

namespace spillway {
namespace {

constexpr std::size_t kCodesMax = 128;
constexpr std::size_t kCodeBytesMax = 30;

std::string_view code_of(std::string_view error) {
  const std::size_t end = error.substr(0, kCodeBytesMax + 1).find(' ');
  return end != std::string_view::npos ? error.substr(0, end) : "ERR";
}

}  // namespace

void ErrorCounts::add(std::string_view error) {
  ++total_;
  if (overrun_) return;
  const std::string_view code = code_of(error);
  if (const auto found = by_code_.find(code); found != by_code_.end()) {
    ++found->second;
  } else if (by_code_.size() < kCodesMax) {
    by_code_.emplace(code, 1);
  } else {
    spdlog::warn("Errors have had over {} codes, so INFO errorstats is off until CONFIG RESETSTAT",
                 kCodesMax);
    by_code_ = {{"ERRORSTATS_DISABLED", 1}};
    overrun_ = true;
  }
}

}  // namespace spillway
