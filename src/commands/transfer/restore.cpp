#include "commands/transfer/restore.h"

#include <absl/container/inlined_vector.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "commands/key_effects.h"
#include "commands/option_parser.h"
#include "keyspace/replacement.h"
#include "loader/load_value.h"
#include "rdb/dump.h"

namespace spillway {
namespace {

constexpr const char* kBadData = "ERR Bad data format";
constexpr std::size_t kFirstOption = 4;

struct Options {
  bool replace = false;
  bool absolute_ttl = false;
  std::optional<std::int64_t> idle_seconds;
  std::optional<std::int64_t> frequency;
};

Options parse(const Arguments& args) {
  Options options;
  parse_options(args, kFirstOption, [&](OptionParser& option) {
    if (!options.frequency && option.integer("idletime", options.idle_seconds)) {
      if (options.idle_seconds < 0) throw CommandError("ERR Invalid IDLETIME value, must be >= 0");
      return true;
    }
    if (!options.idle_seconds && option.integer("freq", options.frequency)) {
      if (std::in_range<std::uint8_t>(*options.frequency)) return true;
      throw CommandError("ERR Invalid FREQ value, must be >= 0 and <= 255");
    }
    return option.flag("replace", options.replace) || option.flag("absttl", options.absolute_ttl);
  });
  return options;
}

Expiry parse_expiry(CommandContext& ctx, const Options& options) {
  const std::int64_t ms = ctx.args().integer(2);
  if (ms < 0) throw CommandError("ERR Invalid TTL value, must be >= 0");
  if (ms == 0) return std::nullopt;
  const std::int64_t start = options.absolute_ttl ? 0 : to_unix_ms(ctx.unit().now());
  return from_unix_ms(checked_add(start, ms, "ERR invalid expire time in 'restore' command"));
}

// Servers stamp a payload with their own version, and pack values in ways that only they may know.
// Returns it as the oldest Redis that has the value's features would take it.
std::string portable_payload(std::string_view given, std::string_view record, Draft& value) {
  const auto type = load<rdb::TypeByte>(record.data());
  if (type > rdb::TypeByte::kZset) {
    // What was compressed as a whole may be 88 times as long in our form. It then stays in its own.
    const std::size_t bytes_max = 8 * kMiB + 2 * record.size();
    if (auto repacked = rdb::dump_value(value, {.compresses = true}, bytes_max)) {
      return *std::move(repacked);
    }
    // Version 10 has the types up to this one.
    if (type > rdb::TypeByte::kStream2) return std::string(given);
  }
  std::string payload;
  RdbWriter out = RdbWriter::for_payload([&](std::string_view piece) { payload += piece; });
  out.put_bytes(record);
  out.finish();
  return payload;
}

// Returns the payload to log.
std::string load_payload(CommandContext& ctx, std::optional<Draft>& value) {
  const std::optional<rdb::Payload> payload = rdb::open_payload(ctx.args().bytes(3));
  if (!payload) throw CommandError("ERR DUMP payload version or checksum are wrong");
  try {
    RdbReader reader(*payload);
    const RdbRecord* const record = reader.next();
    if (record == nullptr || !loader::can_hold(*record)) throw CommandError(kBadData);
    value.emplace(ctx.unit(), *record->type);
    if (!loader::load_value(reader, *record, ctx.unit(), ctx.settings(), *value)) {
      throw CommandError(kBadData);
    }
    return portable_payload(ctx.args().bytes(3), payload->records.substr(0, reader.offset()),
                            *value);
  } catch (const RdbError&) {
    throw CommandError(kBadData);
  }
}

void log_restore(CommandContext& ctx, std::string_view payload, Expiry expiry,
                 const Options& options) {
  const Decimal time(expiry ? to_unix_ms(*expiry) : 0);
  const auto given = ctx.args().words().subspan(kFirstOption);
  absl::InlinedVector<std::string_view, 8> words = {"RESTORE", ctx.args().bytes(1), time, payload};
  words.insert(words.end(), given.begin(), given.end());
  if (expiry && !options.absolute_ttl) words.emplace_back("ABSTTL");
  ctx.log_as(words);
}

}  // namespace

void restore(CommandContext& ctx) {
  const Options options = parse(ctx.args());
  const Key key = ctx.key(1, Lookup::kWrite);
  if (key.exists() && !options.replace) {
    throw CommandError("BUSYKEY Target key name already exists.");
  }
  const Expiry expiry = parse_expiry(ctx, options);
  // A large value may meet its own pages cold, and a second run would meet them again.
  ctx.unit().allow_retry(false);
  std::optional<Draft> value;
  const std::string payload = load_payload(ctx, value);
  ctx.reply().ok();
  if (expiry && ctx.unit().has_passed(*expiry)) return delete_key(ctx, key);

  const std::optional<ValueType> replaced = type_held(key);
  const ValueType type = value->head().type;
  value->store_in(key, expiry);
  log_restore(ctx, payload, expiry, options);
  // Redis deletes the old value first, so to it the key is new.
  if (replaced) ctx.notify(EventClass::kNew, "new", key.name());
  ctx.notify(EventClass::kGeneric, "restore", key.name());
  announce_overwrite(ctx.unit(), key, replaced, type);
  if (options.idle_seconds || options.frequency) {
    // A hash whose fields are all overdue goes as soon as it is looked up.
    const Key stored = ctx.key(1, Lookup::kPeek);
    if (!stored.exists()) return;
    stored.set_usage(std::chrono::seconds(options.idle_seconds.value_or(0)),
                     static_cast<std::uint8_t>(options.frequency.value_or(stored.frequency())));
  }
}

}  // namespace spillway
