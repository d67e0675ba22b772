#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

#include "commands/arguments.h"
#include "commands/errors.h"
#include "commands/opened.h"
#include "commands/services.h"
#include "commands/session.h"
#include "commands/wait.h"
#include "config/settings.h"
#include "keyspace/unit.h"
#include "spillway/error.h"
#include "spillway/resp/reply_writer.h"

namespace spillway {

// What has called a command.
enum class Origin : std::uint8_t { kClient, kTransaction, kScript };

// All that a handler sees. It makes every refusal, by throwing CommandError, before its first edit.
// What it has replied by then is taken back. A command that edits is logged as it came, unless it
// calls `log_as`; replay runs the logged commands through the same handlers. Until its first edit
// it may be stopped at any page that it reads, and run again from the start once that is in memory.
class CommandContext {
 public:
  CommandContext(Arguments args, Session& session, resp::ReplyWriter& reply, Unit& unit,
                 const Services& services, Origin origin = Origin::kClient)
      : args_(args),
        session_(session),
        reply_(reply),
        unit_(unit),
        services_(services),
        origin_(origin) {}

  const Arguments& args() const { return args_; }
  Session& session() { return session_; }
  resp::ReplyWriter& reply() { return reply_; }
  const Services& services() const { return services_; }
  const Settings& settings() const { return services_.settings; }
  ServerControl& server() { return services_.server; }
  Origin origin() const { return origin_; }
  // For the time, other databases and whole keyspaces.
  Unit& unit() { return unit_; }

  // The key that argument `index` names, of any type.
  Key key(std::size_t index, Lookup lookup) {
    return unit_.find(session_.database, args_.bytes(index), lookup);
  }

  // The same, but a key of another type raises WRONGTYPE.
  Key key(std::size_t index, ValueType type, Lookup lookup) {
    const Key found = unit_.find(session_.database, args_.bytes(index), lookup, type);
    if (found.exists() && found.type() != type) throw CommandError(errors::kWrongType);
    return found;
  }

  // The same, as one of the classes in values/, which is constructed from its body and `extra`.
  template <typename Value, typename... Extra>
  Opened<Value> open(std::size_t index, Lookup lookup, const Extra&... extra) {
    return Opened<Value>(key(index, Value::kType, lookup), extra...);
  }

  // Replaces a key without learning what it held, which spares a cold key its read.
  void overwrite(std::size_t index, const Head& head) {
    unit_.overwrite(session_.database, args_.bytes(index), head);
  }

  // The database that a user's number names. Throws if there is none.
  std::uint32_t database(std::int64_t number) const {
    if (number < 0 || number >= settings().databases) {
      throw CommandError("ERR DB index is out of range");
    }
    return static_cast<std::uint32_t>(number);
  }

  // Logs an effect in place of the request; call it once for each. Effects hold absolute times and
  // nothing random, and use only what the oldest Redis that has the feature can load, from 7.0 on.
  void log_as(std::span<const std::string_view> words) {
    unit_.log(session_.database, words);
    logged_ = true;
  }
  void log_as(std::initializer_list<std::string_view> words) {
    log_as(std::span(words.begin(), words.size()));
  }
  // For an edit that may be lost in a crash, such as of a cache or of the time of a last visit.
  void log_nothing() { logged_ = true; }
  bool logged() const { return logged_; }

  // Announces a keyspace event in the session's database, in place of the row's.
  void notify(EventClass kind, std::string_view event, std::string_view key,
              std::span<const std::string_view> fields = {}) {
    unit_.notify({kind, event, session_.database, key, fields});
    notified_ = true;
  }
  void notify_nothing() { notified_ = true; }
  bool notified() const { return notified_; }

  // For a command that has replied with an error by itself, as a script may after it has written.
  void note_failure() { failed_ = true; }
  bool failed() const { return failed_; }

  // False inside a transaction or a script, where a command answers as if its time were up.
  bool may_block() const { return wait_ != nullptr; }
  // In place of a reply, if it `may_block`.
  void block(Wait wait) { *wait_ = std::move(wait); }
  void allow_blocking(std::optional<Wait>& wait) { wait_ = &wait; }

  // For a command that is part of this one.
  CommandContext nested(Arguments args, resp::ReplyWriter& reply, Origin origin) const {
    return {args, session_, reply, unit_, services_, origin};
  }

 private:
  Arguments args_;
  Session& session_;
  resp::ReplyWriter& reply_;
  Unit& unit_;
  const Services& services_;
  std::optional<Wait>* wait_ = nullptr;
  Origin origin_;
  bool logged_ = false;
  bool notified_ = false;
  bool failed_ = false;
};

}  // namespace spillway
