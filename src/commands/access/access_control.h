#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "commands/command_context.h"

namespace spillway {

// The users, and what each may do.
class AccessControl {
 public:
  explicit AccessControl(const Services& /*services*/) {}

  void reconfigure(const Settings& /*previous*/) {}
  // Makes a new or reset session the default user's, authenticated if that takes no password.
  void greet(Session& /*session*/) {}
  // As AUTH does. Throws CommandError.
  void authenticate(Session& /*session*/, std::string_view /*user*/,
                    std::string_view /*password*/) {}
  // For one whose certificate names it. False if there is no such user, or it is off.
  bool vouch_for(Session& /*session*/, std::string_view /*user*/) { return false; }
  // Whether anyone who connects is let in, which is what protected mode guards against.
  bool open_to_all() const { return true; }
  bool has_user(std::string_view name) const { return name == "default"; }
  static std::string_view user_name(const Session& /*session*/) { return "default"; }

  // Asked before every request. If so, `refusal` would find nothing.
  static bool unrestricted(const Session& session) { return session.authenticated; }
  // The NOPERM reply to a command that the session's user may not run, which is also logged. It is
  // worded for where the command comes from.
  std::optional<std::string> refusal(const Session& /*session*/, const CommandSpec& /*spec*/,
                                     const Arguments& /*args*/, Origin /*origin*/) {
    return std::nullopt;
  }
};

}  // namespace spillway
