#pragma once

#include <cstdlib>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/activity/memory_figures.h"
#include "commands/command_table.h"
#include "commands/dispatcher.h"
#include "commands/server_control.h"
#include "config/load_settings.h"
#include "fuzz/targets.h"
#include "spillway/dialer.h"
#include "spillway/resp/reply_buffer.h"
#include "spillway/resp/reply_reader.h"

namespace spillway::fuzz {

// Commands on keys ask a server only how much memory it may use.
class NoServer final : public ServerControl {
  MemoryFigures measure_memory(Unit& /*unit*/) override { return {}; }

  void reconfigure(const Settings& /*settings*/) override { std::abort(); }
  void reset_statistics() override { std::abort(); }
  std::string info(const std::vector<std::string>& /*sections*/, Unit& /*unit*/) override {
    std::abort();
  }
  std::optional<std::string> refusal(const Session& /*session*/, Flag /*flags*/) override {
    std::abort();
  }
  void serve_others(std::string_view /*error*/) override { std::abort(); }
  std::optional<std::string_view> true_name(std::string_view /*name*/) override { std::abort(); }
  ReplicationControl& replication() override { std::abort(); }
  void pass_on(const Arguments& /*args*/) override { std::abort(); }
  std::unique_ptr<Dialer> dial() override { std::abort(); }
  PinControl& pinning() override { std::abort(); }
  SaveControl& saving() override { std::abort(); }
  bool save_before_stop(bool /*wanted*/) override { std::abort(); }
  void reload() override { std::abort(); }
  void rewrite_base() override { std::abort(); }
  void spill_everything() override { std::abort(); }
  void enable_active_expiry(bool /*enabled*/) override { std::abort(); }
  void shut_down(bool /*urgent*/) override { std::abort(); }
};

// The real handlers and keyspace, with no thread or checkpoint, so that an input always takes the
// same path. Time stands still.
class BareDatabase {
 public:
  static constexpr UnixMillis kNow = from_unix_ms(1'700'000'000'000);

  // The reply, or "-" and the error. The words must name a command.
  std::string run(const std::vector<std::string_view>& words) { return run_logging(words, &log); }
  std::string replay(const std::vector<std::string_view>& words) {
    return run_logging(words, nullptr);
  }

  // Must come before any command.
  void clear() {
    log = {};
    session.database = 0;
    databases.reset();
    databases.emplace(store, StoreState(), settings);
    databases->set_resident_limit(std::numeric_limits<std::size_t>::max());
  }

  // Low limits let a short input reach each form of a value.
  const Settings settings = settings_of(
      "proto-max-bulk-len 1mb\n client-query-buffer-limit 1mb\n hash-max-listpack-entries 4\n"
      "set-max-listpack-entries 4\n set-max-intset-entries 6\n zset-max-listpack-entries 4\n"
      "list-max-listpack-size 4\n stream-node-max-entries 3\n hll-sparse-max-bytes 300\n",
      "the settings");
  Store store{posix_file_system(), ".", kMiB};
  std::optional<Databases> databases;
  Session session;
  CommitBuilder log;

 private:
  // Stops a read whose reply is long, as a client's limit would.
  struct ShortReplies final : resp::ReplyBuffer {
    void retire_tail() override {
      if (of_read) throw CommandError("ERR the reply is too long");
    }
    bool of_read = false;
  };

  std::string run_logging(const std::vector<std::string_view>& words, CommitBuilder* to) {
    const Arguments args(words);
    const CommandSpec* const spec = find_command(args);
    require(spec != nullptr, "there is such a command", words.front());
    ShortReplies replies;
    replies.of_read = spec->has(Flag::kReadOnly);
    resp::ReplyWriter writer(replies);
    Unit unit(*databases, to, kNow);
    unit.random_seed = 1;
    CommandContext context(args, session, writer, unit, services_);
    const std::optional<std::string> error = dispatch(*spec, context, 0);
    log.end_unit();
    if (error) return "-" + *error;

    std::string_view rest = replies.tail.view();
    for (std::size_t tokens = 1; tokens > 0; --tokens) {
      const std::optional<resp::Token> token = resp::take_token(rest);
      require(token.has_value(), "a reply is whole", spec->name);
      tokens += token->children;
    }
    require(rest.empty(), "a command has one reply", spec->name);
    return std::string(replies.tail.view());
  }

  const Clock clock_{};
  NoServer server_;
  const Services services_{settings, clock_, posix_file_system(), server_};
};

}  // namespace spillway::fuzz
