#pragma once

#include "commands/command_context.h"

// The handlers of AUTH and of ACL's subcommands.
namespace spillway::acl {

void auth(CommandContext& ctx);
void whoami(CommandContext& ctx);
void setuser(CommandContext& ctx);
void getuser(CommandContext& ctx);
void deluser(CommandContext& ctx);
void users(CommandContext& ctx);
void list(CommandContext& ctx);
void load(CommandContext& ctx);
void save(CommandContext& ctx);
void log(CommandContext& ctx);
void dryrun(CommandContext& ctx);
void cat(CommandContext& ctx);
void genpass(CommandContext& ctx);

}  // namespace spillway::acl
