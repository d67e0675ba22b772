#include "commands/access/user_replies.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {
namespace {

void write_field(resp::ReplyWriter& reply, std::string_view name, std::string_view value) {
  reply.bulk(name);
  reply.bulk(value);
}

void write_selector_fields(resp::ReplyWriter& reply, const Selector& selector) {
  write_field(reply, "commands", absl::StrJoin(selector.command_rules(), " "));
  write_field(reply, "keys", absl::StrJoin(selector.key_rules(), " "));
  write_field(reply, "channels", absl::StrJoin(selector.channel_rules(), " "));
}

}  // namespace

void write_user(resp::ReplyWriter& reply, const User& user) {
  reply.map(6);
  reply.bulk("flags");
  const std::vector<std::string_view> flags = user.flags();
  reply.set(flags.size());
  for (const std::string_view flag : flags) reply.bulk(flag);
  reply.bulk("passwords");
  reply.array(user.password_hashes().size());
  for (const std::string& hash : user.password_hashes()) reply.bulk(hash);
  write_selector_fields(reply, user.selectors().front());
  reply.bulk("selectors");
  reply.array(user.selectors().size() - 1);
  for (const Selector& selector : user.selectors().subspan(1)) {
    reply.map(3);
    write_selector_fields(reply, selector);
  }
}

void write_log_entry(resp::ReplyWriter& reply, const DenialLog::Entry& entry, UnixMillis now) {
  reply.map(10);
  reply.bulk("count");
  reply.count(entry.count);
  write_field(reply, "reason", name_of(entry.event.reason));
  write_field(reply, "context", entry.event.context);
  write_field(reply, "object", entry.event.object);
  write_field(reply, "username", entry.event.user);
  reply.bulk("age-seconds");
  reply.real(fmt::format("{}", std::chrono::duration<double>(now - entry.updated_at).count()));
  write_field(reply, "client-info", entry.client);
  reply.bulk("entry-id");
  reply.count(entry.id);
  reply.bulk("timestamp-created");
  reply.integer(to_unix_ms(entry.created_at));
  reply.bulk("timestamp-last-updated");
  reply.integer(to_unix_ms(entry.updated_at));
}

}  // namespace spillway
