#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "commands/access/access_control.h"
#include "commands/client/client_description.h"
#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/filters/module_commands.h"
#include "commands/option_parser.h"
#include "commands/redis_version.h"

namespace spillway {
namespace {

void ping(CommandContext& ctx) {
  if (ctx.args().size() > 2) throw CommandError(errors::wrong_arity("ping"));
  if (ctx.session().subscriptions > 0 && !ctx.reply().resp3() && ctx.origin() != Origin::kScript) {
    ctx.reply().array(2);
    ctx.reply().bulk("pong");
    return ctx.reply().bulk(ctx.args().size() == 2 ? ctx.args().bytes(1) : "");
  }
  ctx.args().size() == 2 ? ctx.reply().bulk(ctx.args().bytes(1)) : ctx.reply().status("PONG");
}

void echo(CommandContext& ctx) { ctx.reply().bulk(ctx.args().bytes(1)); }

void select_database(CommandContext& ctx) {
  ctx.session().database = ctx.database(ctx.args().integer(1, kInt32Range));
  ctx.reply().ok();
}

void quit(CommandContext& ctx) {
  ctx.session().closing = true;
  ctx.reply().ok();
}

resp::Protocol requested_protocol(CommandContext& ctx) {
  if (ctx.args().size() == 1) return ctx.reply().protocol();
  const std::int64_t version =
      ctx.args().integer(1, "ERR Protocol version is not an integer or out of range");
  if (version != 2 && version != 3) throw CommandError("NOPROTO unsupported protocol version");
  return static_cast<resp::Protocol>(version);
}

void reset(CommandContext& ctx) {
  Session& session = ctx.session();
  if (session.role == Role::kReplica || session.role == Role::kPrimary) {
    throw CommandError("ERR can only reset normal client connections");
  }
  ctx.services().forget(session);
  ctx.services().access->greet(session);
  session.end_transaction();
  session.database = 0;
  session.role = Role::kNormal;
  session.reply_mode = ReplyMode::kOn;
  session.no_touch = session.no_evict = false;
  session.name.clear();
  ctx.reply().set_protocol(resp::Protocol::kResp2);
  ctx.reply().status("RESET");
}

void write_greeting(resp::ReplyWriter& reply, const Session& session, const Settings& settings) {
  reply.map(7);
  for (const std::string_view word : {"server", "redis", "version", kRedisVersion}) {
    reply.bulk(word);
  }
  reply.bulk("proto");
  reply.integer(static_cast<std::int64_t>(reply.protocol()));
  reply.bulk("id");
  reply.count(session.id);
  for (const std::string_view word : {"mode", "standalone", "role"}) reply.bulk(word);
  reply.bulk(settings.replicaof ? "replica" : "master");
  reply.bulk("modules");
  reply_modules(reply);
}

void hello(CommandContext& ctx) {
  const resp::Protocol protocol = requested_protocol(ctx);
  std::optional<std::string_view> user;
  std::string_view password;
  std::optional<std::string_view> name;
  parse_options(ctx.args(), 2, [&](OptionParser& option) {
    if (option.keyword("auth", 2)) {
      user = option.take();
      password = option.take();
    } else if (option.text("setname", name)) {
      check_client_text(*name);
    } else {
      throw CommandError(fmt::format("ERR Syntax error in HELLO option '{}'",
                                     errors::up_to_zero_byte(option.peek())));
    }
    return true;
  });
  AccessControl& access = *ctx.services().access;
  if (user) access.authenticate(ctx.session(), *user, password);
  if (!ctx.session().authenticated && !access.open_to_all()) {
    throw CommandError(
        "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO "
        "<proto> AUTH <user> <pass> option can be used to authenticate the client and select the "
        "RESP protocol version at the same time");
  }

  if (name) ctx.session().name = *name;
  ctx.reply().set_protocol(protocol);
  write_greeting(ctx.reply(), ctx.session(), ctx.settings());
}

constexpr Flag kAlwaysAllowed = Flag::kNoScript | Flag::kLoading | Flag::kStale | Flag::kFast |
                                Flag::kNoAuth | Flag::kAllowBusy;

constexpr CommandSpec kCommands[] = {
    {.name = "ping",
     .arity = -1,
     .flags = Flag::kFast | Flag::kWhileSubscribed,
     .acl = Acl::kConnection,
     .tips = tips::kAllShards,
     .handler = ping,
     .since = "1.0.0",
     .summary = "Checks that the server answers.",
     .usage = "[<message>]"},
    {.name = "echo",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale | Flag::kFast,
     .acl = Acl::kConnection,
     .handler = echo,
     .since = "1.0.0",
     .summary = "Replies with its argument.",
     .usage = "<message>"},
    {.name = "select",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale | Flag::kFast,
     .acl = Acl::kConnection,
     .handler = select_database,
     .since = "1.0.0",
     .summary = "Chooses the database that this connection uses.",
     .usage = "<index>"},
    {.name = "hello",
     .arity = -1,
     .flags = kAlwaysAllowed,
     .acl = Acl::kConnection,
     .handler = hello,
     .since = "6.0.0",
     .summary = "Chooses the protocol version, and describes the server.",
     .usage = "[<protover> [AUTH <username> <password>] [SETNAME <clientname>]]"},
    {.name = "quit",
     .arity = -1,
     .flags = Flag::kNotQueued | Flag::kWhileSubscribed | kAlwaysAllowed,
     .acl = Acl::kConnection,
     .handler = quit,
     .since = "1.0.0",
     .summary = "Ends the connection once its replies are sent."},
    {.name = "reset",
     .arity = 1,
     .flags = Flag::kNotQueued | Flag::kWhileSubscribed | kAlwaysAllowed,
     .acl = Acl::kConnection,
     .handler = reset,
     .since = "6.2.0",
     .summary = "Makes the connection as it was when it was new."},
};

}  // namespace

std::span<const CommandSpec> connection_commands() { return kCommands; }

}  // namespace spillway
