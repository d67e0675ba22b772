#include "commands/activity/monitors.h"

#include <fmt/core.h>

#include <chrono>
#include <string>

#include "commands/activity/redaction.h"

namespace spillway {
namespace {

std::string place_of(const Session& session) {
  if (!session.unix_socket) return session.address;
  return "unix:" + session.address.substr(0, session.address.rfind(':'));
}

}  // namespace

void Monitors::show(const Session& sender, const CommandSpec& spec, const Arguments& args,
                    bool from_script) const {
  // The machine's clock, because a unit's time has no microseconds.
  const auto now_us =
      std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  std::string line = fmt::format("+{}.{:06} [{} {}]", now_us / 1'000'000, now_us % 1'000'000,
                                 sender.database, from_script ? "lua" : place_of(sender));
  for (const std::string_view word : without_secrets(spec, args)) {
    line += ' ';
    line += quote(word);
  }
  line += "\r\n";
  for (const Session* monitor : sessions_) monitor->link->push(line);
}

}  // namespace spillway
