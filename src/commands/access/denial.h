#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "commands/arguments.h"
#include "commands/command_spec.h"

namespace spillway {

enum class DenialReason : std::uint8_t { kCommand, kKey, kChannel, kPassword, kCertificate };

// Why a user may not run a command. Of two, the greater came closer to being allowed.
struct Denial {
  // One of the first three.
  DenialReason reason;
  // Which argument names the key or the channel.
  std::size_t index = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the compiler's own comparison with 0 for one.
  auto operator<=>(const Denial&) const = default;

  // The command, key or channel.
  std::string_view object(const CommandSpec& spec, const Arguments& args) const {
    return reason == DenialReason::kCommand ? spec.name : args.bytes(index);
  }
  // For the user, who is not told which key or channel it was.
  std::string summary(std::string_view user, const CommandSpec& spec) const;
  // For an administrator, who is.
  std::string detail(std::string_view user, const CommandSpec& spec, const Arguments& args) const;
};

// As ACL LOG has it.
std::string_view name_of(DenialReason reason);

}  // namespace spillway
