#include "commands/access/denial.h"

#include <fmt/core.h>

#include <array>

namespace spillway {

std::string Denial::summary(std::string_view user, const CommandSpec& spec) const {
  if (reason != DenialReason::kCommand) {
    return fmt::format("No permissions to access a {}", name_of(reason));
  }
  return fmt::format("User {} has no permissions to run the '{}' command", user, spec.name);
}

std::string Denial::detail(std::string_view user, const CommandSpec& spec,
                           const Arguments& args) const {
  if (reason == DenialReason::kCommand) return summary(user, spec);
  return fmt::format("User {} has no permissions to access the '{}' {}", user, args.bytes(index),
                     name_of(reason));
}

std::string_view name_of(DenialReason reason) {
  constexpr std::array<std::string_view, 5> kNames = {"command", "key", "channel", "auth",
                                                      "tls-cert"};
  return kNames[static_cast<std::size_t>(reason)];
}

}  // namespace spillway
