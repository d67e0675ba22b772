#include "commands/transfer/migrate.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands/option_parser.h"
#include "commands/server_control.h"
#include "commands/transfer/dump_style.h"
#include "commands/transfer/migration_target.h"
#include "keyspace/key_body.h"
#include "rdb/dump.h"

namespace spillway {
namespace {

constexpr std::size_t kKeyIndex = 3;
constexpr std::size_t kFirstOption = 6;

struct Migration {
  bool copy = false;
  bool replace = false;
  std::optional<std::string_view> user;
  std::optional<std::string_view> password;
  std::int64_t database = 0;
  std::chrono::milliseconds timeout{};
  // The indexes of the arguments that name existing keys.
  std::vector<std::size_t> keys;
};

Migration parse(CommandContext& ctx) {
  constexpr std::int64_t kDefaultTimeoutMs = 1000;
  constexpr std::int64_t kTimeoutMsMax = std::int64_t{1} << 40;
  const Arguments& args = ctx.args();
  const std::size_t listed = locate_migrated_keys(args);
  Migration migration;
  parse_options(Arguments(args.words().first(listed != 0 ? listed - 1 : args.size())), kFirstOption,
                [&](OptionParser& option) {
                  if (option.keyword("auth2", 2)) {
                    migration.user = option.take();
                    migration.password = option.take();
                    return true;
                  }
                  return option.flag("copy", migration.copy) ||
                         option.flag("replace", migration.replace) ||
                         option.text("auth", migration.password);
                });
  if (listed != 0 && !args.bytes(kKeyIndex).empty()) {
    throw CommandError(
        "ERR When using MIGRATE KEYS option, the key argument must be set to the empty string");
  }
  const std::int64_t timeout_ms = args.integer(5);
  migration.timeout = std::chrono::milliseconds(
      timeout_ms <= 0 ? kDefaultTimeoutMs : std::min(timeout_ms, kTimeoutMsMax));
  migration.database = args.integer(4);

  const std::size_t end = listed != 0 ? args.size() : kKeyIndex + 1;
  for (std::size_t index = listed != 0 ? listed : kKeyIndex; index < end; ++index) {
    if (ctx.key(index, Lookup::kRead).exists()) migration.keys.push_back(index);
    ctx.unit().release_keys();
  }
  return migration;
}

// It waits for both replies, so that no key goes where it was not meant to.
std::optional<std::string> greet(MigrationTarget& target, const Migration& migration) {
  if (migration.user) {
    target.send({"AUTH", *migration.user, *migration.password});
  } else if (migration.password) {
    target.send({"AUTH", *migration.password});
  }
  target.send({"SELECT", to_decimal(migration.database)});
  if (migration.password) {
    if (std::optional<std::string> refusal = target.await_refusal()) return refusal;
  }
  return target.await_refusal();
}

void send_key(CommandContext& ctx, MigrationTarget& target, const Key& key, bool replace) {
  const Expiry expiry = key.expiry();
  const std::int64_t ttl_ms =
      expiry ? std::max<std::int64_t>((*expiry - ctx.unit().now()).count(), 1) : 0;
  target.begin_command(replace ? 5 : 4, {"RESTORE", key.name(), to_decimal(ttl_ms)});
  KeyBody body(key, key.type());
  rdb::dump_in_pieces(
      body, dump_style(ctx.settings()), [&](std::uint64_t size) { target.begin_word(size); },
      [&](std::string_view piece) { target.put_piece(piece); });
  target.end_word();
  if (replace) target.put_word("REPLACE");
}

// Adds to `taken` each key that the target has taken. Returns its first refusal.
std::optional<std::string> send_keys(CommandContext& ctx, MigrationTarget& target,
                                     const Migration& migration, std::vector<std::size_t>& taken) {
  std::optional<std::string> first_refusal = greet(target, migration);
  if (first_refusal) return first_refusal;
  for (const std::size_t index : migration.keys) {
    send_key(ctx, target, ctx.key(index, Lookup::kPeek), migration.replace);
    ctx.unit().release_keys();
  }
  for (const std::size_t index : migration.keys) {
    const std::optional<std::string> refusal = target.await_refusal();
    if (!refusal) taken.push_back(index);
    if (!first_refusal) first_refusal = refusal;
  }
  return first_refusal;
}

// Returns the error reply, if there is to be one.
std::optional<std::string> transfer(CommandContext& ctx, const Migration& migration,
                                    std::vector<std::size_t>& taken) {
  // As in Redis, that setting covers MIGRATE outside a cluster too.
  const auto tls = ctx.settings().unused.find("tls-cluster");
  const bool uses_tls = tls != ctx.settings().unused.end() && tls->second == "yes";
  std::optional<MigrationTarget> target;
  try {
    target.emplace(ctx.server().dial()->open(uses_tls), migration.timeout);
    target->connect(ctx.args().bytes(1), ctx.args().bytes(2));
    const std::optional<std::string> refusal = send_keys(ctx, *target, migration, taken);
    if (!refusal) return std::nullopt;
    return "ERR Target instance replied with error: " + *refusal;
  } catch (const NetworkError& error) {
    spdlog::debug("MIGRATE failed: {}", quote(error.what()));
    return target && target->was_reading() ? "IOERR error or timeout reading to target instance"
                                           : "IOERR error or timeout writing to target instance";
  }
}

void delete_keys(CommandContext& ctx, const std::vector<std::size_t>& indexes) {
  std::vector<std::string_view> logged = {"DEL"};
  for (const std::size_t index : indexes) {
    if (const Key key = ctx.key(index, Lookup::kPeek); key.exists()) {
      key.edit().erase();
      ctx.notify(EventClass::kGeneric, "del", key.name());
      logged.push_back(key.name());
    }
    ctx.unit().release_keys();
  }
  if (logged.size() > 1) ctx.log_as(logged);
}

}  // namespace

void migrate(CommandContext& ctx) {
  // No server logs it, and replay must reach no network.
  if (ctx.unit().replaying()) throw CommandError("ERR MIGRATE cannot be replayed");
  const Migration migration = parse(ctx);
  if (migration.keys.empty()) return ctx.reply().status("NOKEY");
  // What has been sent cannot be taken back.
  ctx.unit().allow_retry(false);
  std::vector<std::size_t> taken;
  const std::optional<std::string> error = transfer(ctx, migration, taken);
  if (!migration.copy) delete_keys(ctx, taken);
  if (!error) return ctx.reply().ok();
  if (!ctx.logged()) throw CommandError(*error);
  ctx.reply().error(*error);
  ctx.note_failure();
}

std::size_t locate_migrated_key(const Arguments& args) {
  return locate_migrated_keys(args) == 0 ? kKeyIndex : 0;
}

std::size_t locate_migrated_keys(const Arguments& args) {
  for (std::size_t index = kFirstOption; index < args.size(); ++index) {
    if (args.is(index, "keys")) return index + 1;
    if (args.is(index, "auth")) {
      index += 1;
    } else if (args.is(index, "auth2")) {
      index += 2;
    }
  }
  return 0;
}

}  // namespace spillway
