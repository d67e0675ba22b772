// CLIENT's subcommands that concern the connection that sends them.

#include <fmt/core.h>

#include "commands/client/client_description.h"
#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/help.h"

namespace spillway {
namespace {

void client_id(CommandContext& ctx) { ctx.reply().count(ctx.session().id); }

void client_info(CommandContext& ctx) {
  ctx.reply().verbatim(describe_client(ctx.services(), ctx.session()) + "\n");
}

void client_getname(CommandContext& ctx) {
  ctx.session().name.empty() ? ctx.reply().null() : ctx.reply().bulk(ctx.session().name);
}

void client_setname(CommandContext& ctx) {
  check_client_text(ctx.args().bytes(2));
  ctx.session().name = ctx.args().bytes(2);
  ctx.reply().ok();
}

void client_setinfo(CommandContext& ctx) {
  const bool name = ctx.args().is(2, "lib-name");
  if (!name && !ctx.args().is(2, "lib-ver")) {
    throw CommandError(
        fmt::format("ERR Unrecognized option '{}'", errors::up_to_zero_byte(ctx.args().bytes(2))));
  }
  check_client_text(ctx.args().bytes(3), ctx.args().bytes(2));
  (name ? ctx.session().library_name : ctx.session().library_version) = ctx.args().bytes(3);
  ctx.reply().ok();
}

void client_reply(CommandContext& ctx) {
  const bool on = ctx.args().is(2, "on");
  const bool off = ctx.args().is(2, "off");
  if (!on && !off && !ctx.args().is(2, "skip")) throw CommandError(errors::kSyntax);
  // EXEC has announced how many replies follow.
  if (!on && !ctx.may_block())
    throw CommandError("ERR CLIENT REPLY is not allowed inside a transaction");
  ReplyMode& mode = ctx.session().reply_mode;
  if (on) {
    mode = ReplyMode::kOn;
    return ctx.reply().ok();
  }
  mode = off || mode == ReplyMode::kOff ? ReplyMode::kOff : ReplyMode::kSkipNext;
}

template <bool Session::*kSwitch>
void turn_on_or_off(CommandContext& ctx) {
  const bool on = ctx.args().is(2, "on");
  if (!on && !ctx.args().is(2, "off")) throw CommandError(errors::kSyntax);
  ctx.session().*kSwitch = on;
  ctx.reply().ok();
}

constexpr Flag kOwn = Flag::kNoScript | Flag::kLoading | Flag::kStale;

constexpr CommandSpec kCommands[] = {
    {.name = "client",
     .arity = -2,
     .since = "2.4.0",
     .summary = "Describes and steers connections."},
    {.name = "client|id",
     .arity = 2,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .handler = client_id,
     .since = "5.0.0",
     .summary = "Tells this connection's number."},
    {.name = "client|info",
     .arity = 2,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .tips = tips::kVaries,
     .handler = client_info,
     .since = "6.2.0",
     .summary = "Describes this connection."},
    {.name = "client|getname",
     .arity = 2,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .handler = client_getname,
     .since = "2.6.9",
     .summary = "Tells this connection's name."},
    {.name = "client|setname",
     .arity = 3,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .tips = tips::kAllNodes,
     .handler = client_setname,
     .since = "2.6.9",
     .summary = "Names this connection.",
     .usage = "<name>"},
    {.name = "client|setinfo",
     .arity = 4,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .tips = tips::kAllNodes,
     .handler = client_setinfo,
     .since = "7.2.0",
     .summary = "Says which library this connection comes from.",
     .usage = "<LIB-NAME <name>|LIB-VER <version>>"},
    {.name = "client|reply",
     .arity = 3,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .handler = client_reply,
     .since = "3.2.0",
     .summary = "Turns replies on or off, or skips the next.",
     .usage = "<ON|OFF|SKIP>"},
    {.name = "client|no-evict",
     .arity = 3,
     .flags = kOwn | Flag::kAdmin,
     .acl = Acl::kConnection,
     .handler = turn_on_or_off<&Session::no_evict>,
     .since = "7.0.0",
     .summary = "Exempts this connection from maxmemory-clients.",
     .usage = "<ON|OFF>"},
    {.name = "client|no-touch",
     .arity = 3,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .handler = turn_on_or_off<&Session::no_touch>,
     .since = "7.2.0",
     .summary = "Keeps this connection's commands from counting as uses of their keys.",
     .usage = "<ON|OFF>"},
    {.name = "client|help",
     .arity = 2,
     .flags = Flag::kLoading | Flag::kStale,
     .acl = Acl::kConnection,
     .handler = container_help,
     .since = "5.0.0",
     .summary = "Lists these subcommands."},
};

}  // namespace

std::span<const CommandSpec> client_commands() { return kCommands; }

}  // namespace spillway
