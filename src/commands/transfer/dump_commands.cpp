// Commands that move single keys between servers.

#include <cstdint>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/transfer/dump_style.h"
#include "commands/transfer/migrate.h"
#include "commands/transfer/restore.h"
#include "keyspace/key_body.h"
#include "rdb/dump.h"

namespace spillway {
namespace {

void dump(CommandContext& ctx) {
  const Key key = ctx.key(1, Lookup::kRead);
  resp::ReplyWriter& reply = ctx.reply();
  if (!key.exists()) return reply.null();
  KeyBody body(key, key.type());
  rdb::dump_in_pieces(
      body, dump_style(ctx.settings()), [&](std::uint64_t size) { reply.begin_bulk(size); },
      [&](std::string_view piece) { reply.bulk_piece(piece); });
  reply.end_bulk();
}

constexpr std::string_view kRestoreUsage =
    "<key> <ttl> <serialized-value> [REPLACE] [ABSTTL] [IDLETIME <seconds>] [FREQ <frequency>]";
constexpr Access kMigrated = Access::kRead | Access::kDelete;

constexpr CommandSpec kCommands[] = {
    {.name = "dump",
     .arity = 2,
     .flags = Flag::kReadOnly,
     .acl = Acl::kKeyspace,
     .keys = {key_at(1, Access::kRead)},
     .tips = tips::kVaries,
     .handler = dump,
     .since = "2.6.0",
     .summary = "Gives a key's value in the form that RESTORE takes.",
     .usage = "<key>"},
    {.name = "restore",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kKeyspace | Acl::kDangerous,
     .keys = {key_at(1, Access::kBlind | Access::kUpdate)},
     .handler = restore,
     .since = "2.6.0",
     .summary = "Makes a key from what DUMP gave, here or on Redis or Valkey.",
     .usage = kRestoreUsage},
    {.name = "restore-asking",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kKeyspace | Acl::kDangerous,
     .keys = {key_at(1, Access::kBlind | Access::kUpdate)},
     .handler = restore,
     .since = "3.0.0",
     .summary = "The same as RESTORE, which a cluster's node sends when it migrates a key.",
     .usage = kRestoreUsage},
    {.name = "migrate",
     .arity = -6,
     .flags = Flag::kWrite,
     .acl = Acl::kKeyspace | Acl::kDangerous,
     .keys = {KeySpec{.first = 3,
                      .last = 3,
                      .access = kMigrated,
                      .opaque = true,
                      .locate = locate_migrated_key},
              KeySpec{.first = 6,
                      .last = -1,
                      .access = kMigrated,
                      .opaque = true,
                      .locate = locate_migrated_keys}},
     .tips = tips::kVaries,
     .handler = migrate,
     .since = "2.6.0",
     .summary = "Moves or copies keys to another server, while all other clients wait.",
     .usage = "<host> <port> <key> <destination-db> <timeout> [COPY] [REPLACE] "
              "[AUTH <password> | AUTH2 <username> <password>] [KEYS <key> [<key> ...]]"},
};

}  // namespace

std::span<const CommandSpec> dump_commands() { return kCommands; }

}  // namespace spillway
