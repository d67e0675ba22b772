// CLIENT's subcommands that concern other connections.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "commands/access/access_control.h"
#include "commands/client/client_description.h"
#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/option_parser.h"
#include "commands/sessions.h"

namespace spillway {
namespace {

using Filter = std::function<bool(const Session&)>;

Filter of_type(std::string_view given) {
  const std::string type = to_lower(given);
  if (type == "master") return [](const Session& each) { return each.role == Role::kPrimary; };
  const std::map<std::string, ClientClass> classes = {{"normal", ClientClass::kNormal},
                                                      {"slave", ClientClass::kReplica},
                                                      {"replica", ClientClass::kReplica},
                                                      {"pubsub", ClientClass::kPubSub}};
  if (!classes.contains(type)) {
    throw CommandError(fmt::format("ERR Unknown client type '{}'", errors::up_to_zero_byte(given)));
  }
  return [wanted = classes.at(type)](const Session& each) {
    return each.role != Role::kPrimary && class_of(each) == wanted;
  };
}

void client_list(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  const Sessions& sessions = *ctx.services().sessions;
  std::string text;
  const auto add = [&](const Session& each) {
    text += describe_client(ctx.services(), each) + "\n";
  };
  if (args.size() > 3 && args.is(2, "id")) {
    for (const std::string_view word : args.words().subspan(3)) {
      const auto id = static_cast<std::uint64_t>(to_integer(word, "ERR Invalid client ID"));
      if (const Session* session = sessions.find(id)) add(*session);
    }
    return ctx.reply().verbatim(text);
  }
  const bool typed = args.size() == 4 && args.is(2, "type");
  if (!typed && args.size() != 2) throw CommandError(errors::kSyntax);
  const Filter filter = typed ? of_type(args.bytes(3)) : nullptr;
  for (const auto& [id, session] : sessions.by_id) {
    if (!filter || filter(*session)) add(*session);
  }
  ctx.reply().verbatim(text);
}

Filter kill_filter(CommandContext& ctx, const std::string& kind, std::string_view value) {
  if (kind == "type") return of_type(value);
  if (kind == "addr") return [=](const Session& each) { return each.address == value; };
  if (kind == "laddr") return [=](const Session& each) { return each.local_address == value; };
  if (kind == "id") {
    const auto id = static_cast<std::uint64_t>(
        to_integer(value, IntegerRange{.min = 1}, "ERR client-id should be greater than 0"));
    return [=](const Session& each) { return each.id == id; };
  }
  if (kind == "maxage") {
    const std::int64_t age = to_integer(value, "ERR maxage is not an integer or out of range");
    if (age <= 0) throw CommandError("ERR maxage should be greater than 0");
    return [age, now = ctx.unit().now()](const Session& each) {
      return (now - each.created_at) / std::chrono::seconds(1) >= age;
    };
  }
  if (kind == "user") {
    if (!ctx.services().access->has_user(value)) {
      throw CommandError(fmt::format("ERR No such user '{}'", errors::up_to_zero_byte(value)));
    }
    return [=](const Session& each) { return AccessControl::user_name(each) == value; };
  }
  const bool spared = equals_ignoring_case(value, "yes");
  if (kind != "skipme" || (!spared && !equals_ignoring_case(value, "no"))) {
    throw CommandError(errors::kSyntax);
  }
  return [spared, own = &ctx.session()](const Session& each) { return !spared || &each != own; };
}

void client_kill(CommandContext& ctx) {
  const bool by_address = ctx.args().size() == 3;
  // The last of each kind counts.
  std::map<std::string, Filter> filters;
  if (by_address) {
    filters["addr"] = kill_filter(ctx, "addr", ctx.args().bytes(2));
  } else {
    filters["skipme"] = kill_filter(ctx, "skipme", "yes");
    for (std::size_t index = 2; index < ctx.args().size(); index += 2) {
      if (index + 1 == ctx.args().size()) throw CommandError(errors::kSyntax);
      const std::string kind = to_lower(ctx.args().bytes(index));
      filters[kind] = kill_filter(ctx, kind, ctx.args().bytes(index + 1));
    }
  }

  std::size_t killed = 0;
  for (const auto& known : ctx.services().sessions->by_id) {
    Session& session = *known.second;
    const auto admits = [&](const auto& filter) { return filter.second(session); };
    if (!std::ranges::all_of(filters, admits)) continue;
    session.link->disconnect();
    ++killed;
  }
  if (by_address && killed == 0) throw CommandError("ERR No such client");
  by_address ? ctx.reply().ok() : ctx.reply().count(killed);
}

void client_unblock(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 4) throw CommandError(errors::bad_subcommand("CLIENT", args.bytes(1)));
  const bool with_error = args.size() == 4 && args.is(3, "error");
  if (args.size() == 4 && !with_error && !args.is(3, "timeout")) {
    throw CommandError("ERR CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
  }
  const Session* const session =
      ctx.services().sessions->find(static_cast<std::uint64_t>(args.integer(2)));
  const std::string_view error = with_error ? "UNBLOCKED client unblocked via CLIENT UNBLOCK" : "";
  ctx.reply().integer(session != nullptr && session->link->unblock(error) ? 1 : 0);
}

void client_pause(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  if (args.size() > 4) throw CommandError(errors::bad_subcommand("CLIENT", args.bytes(1)));
  const bool writes_only = args.size() == 4 && args.is(3, "write");
  if (args.size() == 4 && !writes_only && !args.is(3, "all")) {
    throw CommandError("ERR CLIENT PAUSE mode must be WRITE or ALL");
  }
  const std::chrono::milliseconds time(
      args.integer(2, "ERR timeout is not an integer or out of range"));
  if (time.count() < 0) throw CommandError("ERR timeout is negative");
  if (ctx.unit().now() > UnixMillis::max() - time)
    throw CommandError("ERR timeout is out of range");
  ctx.services().sessions->extend_pause({ctx.unit().now() + time, !writes_only});
  ctx.reply().ok();
}

void client_unpause(CommandContext& ctx) {
  ctx.services().sessions->pause.reset();
  ctx.reply().ok();
}

constexpr Flag kAdministration = Flag::kAdmin | Flag::kNoScript | Flag::kLoading | Flag::kStale;

constexpr CommandSpec kCommands[] = {
    {.name = "client|list",
     .arity = -2,
     .flags = kAdministration,
     .acl = Acl::kConnection,
     .tips = tips::kVaries,
     .handler = client_list,
     .since = "2.4.0",
     .summary = "Describes connections, one on a line.",
     .usage = "[TYPE <NORMAL|MASTER|REPLICA|PUBSUB>] [ID <id> [<id> ...]]"},
    {.name = "client|kill",
     .arity = -3,
     .flags = kAdministration,
     .acl = Acl::kConnection,
     .handler = client_kill,
     .since = "2.4.0",
     .summary = "Closes the connections that pass all the filters.",
     .usage = "<address> | <ID <id> | TYPE <type> | USER <name> | ADDR <address> | LADDR <address> "
              "| MAXAGE <seconds> | SKIPME <YES|NO> ...>"},
    {.name = "client|unblock",
     .arity = -3,
     .flags = kAdministration,
     .acl = Acl::kConnection,
     .handler = client_unblock,
     .since = "5.0.0",
     .summary = "Ends the wait of a blocked connection.",
     .usage = "<id> [TIMEOUT|ERROR]"},
    {.name = "client|pause",
     .arity = -3,
     .flags = kAdministration,
     .acl = Acl::kConnection,
     .handler = client_pause,
     .since = "3.0.0",
     .summary = "Holds up all commands, or only writes, for a time.",
     .usage = "<milliseconds> [WRITE|ALL]"},
    {.name = "client|unpause",
     .arity = 2,
     .flags = kAdministration,
     .acl = Acl::kConnection,
     .handler = client_unpause,
     .since = "6.2.0",
     .summary = "Ends a pause."},
};

}  // namespace

std::span<const CommandSpec> client_admin_commands() { return kCommands; }

}  // namespace spillway
