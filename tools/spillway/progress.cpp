#include "tools/spillway/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <utility>

#include "tools/spillway/report.h"

namespace spillway::tool {
namespace {

constexpr std::chrono::milliseconds kInterval{100};
constexpr const char* kWipeLine = "\r\x1b[K";

}  // namespace

Progress::Progress(std::string label, bool streams)
    : label_(std::move(label)),
      enabled_(isatty(STDERR_FILENO) == 1 && !(streams && isatty(STDOUT_FILENO) == 1)) {}

Progress::~Progress() {
  if (drawn_) std::fputs(kWipeLine, stderr);
}

void Progress::draw(std::uint64_t bytes_done, std::uint64_t bytes_total) {
  bytes_seen_ = bytes_done;
  const Instant now = std::chrono::steady_clock::now();
  if (now - last_drawn_ < kInterval) return;
  last_drawn_ = now;
  drawn_ = true;
  std::string line = fmt::format("{}{}: {}", kWipeLine, label_, format_bytes(bytes_done));
  if (bytes_total > 0) {
    line += fmt::format(" of {} ({}%)", format_bytes(bytes_total), bytes_done * 100 / bytes_total);
  }
  std::fputs(line.c_str(), stderr);
}

}  // namespace spillway::tool
