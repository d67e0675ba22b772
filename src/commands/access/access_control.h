#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/access/denial_log.h"
#include "commands/access/user_definitions.h"
#include "commands/command_context.h"

namespace spillway {

// The users, and what each may do. A session without a user may do anything. Sessions share their
// user's object, so a change to it holds from their next command on.
class AccessControl {
 public:
  // Throws SettingError if the users cannot be loaded.
  explicit AccessControl(const Services& services);

  void reconfigure(const Settings& previous);
  // Makes a new or reset session the default user's, authenticated if that takes no password.
  void greet(Session& session);
  // As AUTH does. Throws CommandError, and logs that under `command`.
  void authenticate(Session& session, std::string_view user, std::string_view password,
                    std::string_view command = "HELLO");
  // For one whose certificate names it. False if there is no such user, or it is off.
  bool vouch_for(Session& session, std::string_view user);
  // Whether anyone who connects is let in, which is what protected mode guards against.
  bool open_to_all() const { return default_->enabled() && default_->takes_any_password(); }
  bool has_user(std::string_view name) const { return users_.contains(name); }
  static std::string_view user_name(const Session& session) {
    return session.user ? std::string_view(session.user->name()) : "(superuser)";
  }

  // Asked before every request. If so, `refusal` would find nothing.
  static bool unrestricted(const Session& session) {
    return session.authenticated && (!session.user || session.user->unrestricted());
  }
  // Why the session's user may not run a command, whose arity has been checked. Nothing is logged.
  static std::optional<Denial> check(const Session& session, const CommandSpec& spec,
                                     const Arguments& args);
  // The NOPERM reply to a command that the session's user may not run, which is also logged. It is
  // worded for where the command comes from.
  std::optional<std::string> refusal(const Session& session, const CommandSpec& spec,
                                     const Arguments& args, Origin origin);
  // For a command that reads keys which its arguments do not name.
  static bool may_read_any_key(const Session& session, const CommandSpec& spec,
                               const Arguments& args);

  const Users& users() const { return users_; }
  // Null if there is none.
  const User* find(std::string_view name) const;
  // These three disconnect the sessions that lose their user, or the right to a subscription.
  // Makes the user if need be. Throws RuleError, and then has changed nothing.
  void set_user(std::string_view name, std::span<const std::string_view> rules);
  // Not the default user. False if there is none.
  bool delete_user(std::string_view name);
  // Throws SettingError, and then has changed nothing.
  void load_users();
  // The `user` lines for CONFIG REWRITE. None if there is an ACL file, and none for a default user
  // that `requirepass` describes.
  std::vector<std::string> config_lines() const;

  DenialLog& log() { return log_; }
  const DenialCounts& denials() const { return log_.counts; }
  void reset_statistics() { log_.counts = {}; }

 private:
  void note(const Session& session, DenialReason reason, Origin origin, std::string_view object,
            std::string_view user);
  void put(User user);
  bool may_stay(const Session& session) const;
  // `only` is null for the sessions of all users.
  void disconnect_outcasts(const User* only) const;

  const Services& services_;
  Users users_;
  std::shared_ptr<User> default_;
  DenialLog log_;
};

}  // namespace spillway
