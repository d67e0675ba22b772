#include "commands/access/access_control.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <utility>

#include "commands/access/passwords.h"
#include "commands/client/client_description.h"
#include "commands/pubsub/channels.h"
#include "commands/sessions.h"

namespace spillway {
namespace {

std::string refusal_in_transaction(DenialReason reason) {
  constexpr std::array<std::string_view, 3> kCauses = {
      "execute the command or subcommand", "touch the specified keys",
      "access one of the channels used as arguments"};
  return fmt::format(
      "NOPERM ACLs rules changed between the moment the transaction was accumulated and the EXEC "
      "call. This command is no longer allowed for the following reason: no permission to {}",
      kCauses[static_cast<std::size_t>(reason)]);
}

// For the rest of a transaction in which a user deletes itself.
void disarm(User& user) { user = User(user.name(), DefaultChannels::kNone); }

}  // namespace

AccessControl::AccessControl(const Services& services)
    : services_(services),
      users_(read_users(services.settings, services.files)),
      default_(users_.find(kDefaultUser)->second) {
  if (!services.settings.requirepass.empty() && open_to_all()) {
    spdlog::warn("requirepass has no effect, because the default user is defined with nopass");
  }
}

void AccessControl::reconfigure(const Settings& previous) {
  const std::string& password = services_.settings.requirepass;
  if (password != previous.requirepass) default_->set_only_password(password);
}

void AccessControl::greet(Session& session) {
  session.user = default_;
  session.authenticated = open_to_all();
}

void AccessControl::authenticate(Session& session, std::string_view user, std::string_view password,
                                 std::string_view command) {
  // First, so that the time taken does not tell whether the user exists.
  const std::string hash = hash_password(password);
  const User* const found = find(user);
  if (found != nullptr && found->accepts(hash) && found->enabled()) {
    vouch_for(session, user);
    return;
  }
  note(session, DenialReason::kPassword, Origin::kClient, command, user);
  throw CommandError("WRONGPASS invalid username-password pair or user is disabled.");
}

bool AccessControl::vouch_for(Session& session, std::string_view user) {
  const auto found = users_.find(user);
  if (found == users_.end() || !found->second->enabled()) {
    note(session, DenialReason::kCertificate, Origin::kClient, "", user);
    return false;
  }
  session.user = found->second;
  session.authenticated = true;
  return true;
}

std::optional<Denial> AccessControl::check(const Session& session, const CommandSpec& spec,
                                           const Arguments& args) {
  if (!session.user || session.user->unrestricted()) return std::nullopt;
  return session.user->check(spec, args);
}

std::optional<std::string> AccessControl::refusal(const Session& session, const CommandSpec& spec,
                                                  const Arguments& args, Origin origin) {
  const std::optional<Denial> denial = check(session, spec, args);
  if (!denial) return std::nullopt;
  // The log describes the client as running this command, which the engine has yet to note.
  Session* const sender = services_.sessions->find(session.id);
  if (origin == Origin::kClient && sender != nullptr) sender->last_command = &spec;
  note(session, denial->reason, origin, denial->object(spec, args), user_name(session));

  if (origin == Origin::kTransaction) return refusal_in_transaction(denial->reason);
  return (origin == Origin::kScript ? "ERR ACL failure in script: " : "NOPERM ") +
         denial->summary(user_name(session), spec);
}

bool AccessControl::may_read_any_key(const Session& session, const CommandSpec& spec,
                                     const Arguments& args) {
  return !session.user || std::ranges::any_of(session.user->selectors(), [&](const Selector& each) {
    return each.reads_any_key() && !each.check(spec, args);
  });
}

const User* AccessControl::find(std::string_view name) const {
  const auto found = users_.find(name);
  return found != users_.end() ? found->second.get() : nullptr;
}

void AccessControl::set_user(std::string_view name, std::span<const std::string_view> rules) {
  const DefaultChannels channels = services_.settings.acl_pubsub_default;
  const User* const existing = find(name);
  User changed = existing != nullptr ? *existing : User(name, channels);
  changed.apply(rules, channels);
  put(std::move(changed));
  if (existing != nullptr) disconnect_outcasts(existing);
}

bool AccessControl::delete_user(std::string_view name) {
  const auto found = users_.find(name);
  if (found == users_.end()) return false;
  const std::shared_ptr<User> deleted = users_.extract(found).mapped();
  disarm(*deleted);
  disconnect_outcasts(deleted.get());
  return true;
}

void AccessControl::load_users() {
  const Users loaded = read_users(services_.settings, services_.files);
  std::ranges::for_each(users_, [](const auto& each) { disarm(*each.second); });
  std::erase_if(users_, [&](const auto& each) { return !loaded.contains(each.first); });
  for (const auto& [name, user] : loaded) put(std::move(*user));
  disconnect_outcasts(nullptr);
}

std::vector<std::string> AccessControl::config_lines() const {
  std::vector<std::string> lines;
  if (!services_.settings.aclfile.empty()) return lines;
  for (const auto& [name, user] : users_) lines.push_back(config_file_line(*user));
  std::erase(lines, config_file_line(implied_default_user(services_.settings)));
  return lines;
}

void AccessControl::note(const Session& session, DenialReason reason, Origin origin,
                         std::string_view object, std::string_view user) {
  std::string_view context = "toplevel";
  if (origin == Origin::kTransaction || session.transaction) context = "multi";
  if (origin == Origin::kScript) context = "lua";
  log_.add({reason, context, std::string(object.substr(0, DenialLog::kNameBytesMax)),
            std::string(user.substr(0, DenialLog::kNameBytesMax))},
           describe_client(services_, session), services_.clock.now(),
           services_.settings.acllog_max_len);
}

void AccessControl::put(User user) {
  std::shared_ptr<User>& place = users_[user.name()];
  if (place) {
    *place = std::move(user);
  } else {
    place = std::make_shared<User>(std::move(user));
  }
}

bool AccessControl::may_stay(const Session& session) const {
  const User& user = *session.user;
  if (find(user.name()) != &user) return false;
  if (session.subscriptions == 0) return true;
  for (const Topic topic : {Topic::kChannel, Topic::kPattern, Topic::kShardChannel}) {
    for (const std::string& name : services_.channels->names_of(session, topic)) {
      const auto allows = [&](const Selector& selector) {
        return selector.allows_channel(name, topic == Topic::kPattern);
      };
      if (std::ranges::none_of(user.selectors(), allows)) return false;
    }
  }
  return true;
}

void AccessControl::disconnect_outcasts(const User* only) const {
  for (const auto& [id, session] : services_.sessions->by_id) {
    const bool concerned = session->user && (only == nullptr || session->user.get() == only);
    if (concerned && !may_stay(*session)) session->link->disconnect();
  }
}

}  // namespace spillway
