#include "commands/access/acl_handlers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "commands/access/access_control.h"
#include "commands/access/passwords.h"
#include "commands/access/rule.h"
#include "commands/access/user_replies.h"
#include "commands/command_table.h"
#include "commands/server/command_description.h"
#include "commands/server_control.h"
#include "config/setting.h"

namespace spillway::acl {
namespace {

AccessControl& control(CommandContext& ctx) { return *ctx.services().access; }

// Whether the one argument that the subcommand may have is there.
bool has_option(const Arguments& args) {
  if (args.size() > 3) throw CommandError(errors::bad_subcommand("ACL", args.bytes(1)));
  return args.size() == 3;
}

void demand_acl_file(CommandContext& ctx) {
  if (!ctx.settings().aclfile.empty()) return;
  throw CommandError(
      "ERR This Redis instance is not configured to use an ACL file. You may want to specify users "
      "via the ACL SETUSER command and then issue a CONFIG REWRITE (assuming you have a Redis "
      "configuration file set) in order to store users in the Redis configuration.");
}

// Applications log the errors that they get, so a rule is cut off where a password starts.
std::string without_secrets(std::string_view rule) {
  for (const std::string_view word : split_at_blanks(rule)) {
    const std::size_t sign = word.find_first_not_of('(');
    if (sign == std::string_view::npos || word.find_first_of("><#!") != sign) continue;
    return std::string(rule.data(), word.data() + sign + 1) + "(redacted)";
  }
  return std::string(errors::up_to_zero_byte(rule));
}

}  // namespace

void auth(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 3) throw CommandError(errors::kSyntax);
  if (args.size() == 2 && control(ctx).find(kDefaultUser)->takes_any_password()) {
    throw CommandError(
        "ERR AUTH <password> called without any password configured for the default user. Are you "
        "sure your configuration is correct?");
  }
  control(ctx).authenticate(ctx.session(), args.size() == 3 ? args.bytes(1) : kDefaultUser,
                            args.words().back(), args.bytes(0));
  ctx.reply().ok();
}

void whoami(CommandContext& ctx) {
  ctx.session().user ? ctx.reply().bulk(ctx.session().user->name()) : ctx.reply().null();
}

void setuser(CommandContext& ctx) {
  const std::string_view name = ctx.args().bytes(2);
  if (name.empty()) throw CommandError("ERR Usernames can't be empty");
  if (!is_one_word(name))
    throw CommandError("ERR Usernames can't contain spaces or null characters");
  try {
    control(ctx).set_user(name, ctx.args().words().subspan(3));
  } catch (const RuleError& error) {
    const std::string rule = without_secrets(error.rule);
    if (std::string_view(error.what()) == RuleError::kUnmatched) {
      throw CommandError(
          fmt::format("ERR {} in acl selector starting at '{}'.", error.what(), rule));
    }
    throw CommandError(
        fmt::format("ERR Error in ACL SETUSER modifier '{}': {}", rule, error.what()));
  }
  ctx.reply().ok();
}

void getuser(CommandContext& ctx) {
  const User* const user = control(ctx).find(ctx.args().bytes(2));
  user != nullptr ? write_user(ctx.reply(), *user) : ctx.reply().null();
}

void deluser(CommandContext& ctx) {
  const std::span<const std::string_view> names = ctx.args().words().subspan(2);
  if (std::ranges::count(names, kDefaultUser) > 0) {
    throw CommandError("ERR The 'default' user cannot be removed");
  }
  ctx.reply().integer(std::ranges::count_if(
      names, [&](std::string_view name) { return control(ctx).delete_user(name); }));
}

void users(CommandContext& ctx) {
  ctx.reply().array(control(ctx).users().size());
  for (const auto& [name, user] : control(ctx).users()) ctx.reply().bulk(name);
}

void list(CommandContext& ctx) {
  ctx.reply().array(control(ctx).users().size());
  for (const auto& [name, user] : control(ctx).users()) ctx.reply().bulk(acl_file_line(*user));
}

void load(CommandContext& ctx) {
  demand_acl_file(ctx);
  try {
    control(ctx).load_users();
  } catch (const SettingError& error) {
    throw CommandError(fmt::format("ERR {}. The users are unchanged", error.what()));
  }
  ctx.reply().ok();
}

void save(CommandContext& ctx) {
  demand_acl_file(ctx);
  try {
    write_acl_file(control(ctx).users(), ctx.settings(), ctx.services().files);
  } catch (const StorageError& error) {
    throw CommandError(
        fmt::format("ERR There was an error trying to save the ACLs: {}", error.what()));
  }
  ctx.reply().ok();
}

void log(CommandContext& ctx) {
  DenialLog& denials = control(ctx).log();
  const bool option = has_option(ctx.args());
  if (option && ctx.args().is(2, "reset")) {
    denials.clear();
    return ctx.reply().ok();
  }
  const std::int64_t wanted = option ? ctx.args().integer(2) : 10;
  const auto count =
      static_cast<std::size_t>(std::clamp<std::int64_t>(wanted, 0, std::ssize(denials.entries())));
  ctx.reply().array(count);
  for (std::size_t index = 0; index < count; ++index) {
    write_log_entry(ctx.reply(), denials.entries()[index], ctx.services().clock.now());
  }
}

void dryrun(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const User* const user = control(ctx).find(args.bytes(2));
  if (user == nullptr) {
    throw CommandError(fmt::format("ERR User '{}' not found", errors::excerpt(args.bytes(2))));
  }
  std::vector<std::string_view> words(args.words().begin() + 3, args.words().end());
  words.front() = ctx.server().true_name(words.front()).value_or("");
  const Arguments request(words);
  const Command* const command = identify_command(request);
  if (command == nullptr) {
    throw CommandError(fmt::format("ERR Command '{}' not found", errors::excerpt(args.bytes(3))));
  }
  const CommandSpec& spec = *command->spec;
  if (!spec.accepts(request.size())) throw CommandError(errors::wrong_arity(spec.name));
  const std::optional<Denial> denial = user->check(spec, request);
  denial ? ctx.reply().bulk(denial->detail(user->name(), spec, request)) : ctx.reply().ok();
}

void cat(CommandContext& ctx) {
  std::vector<std::string_view> names;
  if (has_option(ctx.args())) {
    const std::string_view name = ctx.args().bytes(2);
    const Acl category = acl_category_named(name);
    if (category == Acl::kNone) {
      throw CommandError(fmt::format("ERR Unknown category '{}'", errors::excerpt(name)));
    }
    for (const CommandSpec* row : all_commands()) {
      if (has_any(row->categories(), category)) names.push_back(row->name);
    }
  } else {
    names = acl_category_names();
  }
  ctx.reply().array(names.size());
  for (const std::string_view name : names) ctx.reply().bulk(name);
}

void genpass(CommandContext& ctx) {
  const std::int64_t bits = has_option(ctx.args()) ? ctx.args().integer(2) : 256;
  if (bits <= 0 || bits > 4096) {
    throw CommandError(
        "ERR ACL GENPASS argument must be the number of bits for the output password, a positive "
        "number up to 4096");
  }
  ctx.reply().bulk(generate_password(static_cast<std::size_t>(bits + 3) / 4));
}

}  // namespace spillway::acl
