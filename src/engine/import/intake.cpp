#include "engine/import/intake.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <utility>

#include "loader/load_rdb.h"
#include "spillway/resp/encoding.h"
#include "spillway/text.h"

namespace spillway {
namespace {

constexpr std::size_t kGroupBytes = 256 * kKiB;

// What a well-formed command meets in the data, and so meets in Redis too, which goes on. Any other
// error may mean that Redis understands a command that we do not.
bool comes_from_data(std::string_view error) {
  constexpr std::string_view kStarts[] = {"WRONGTYPE",
                                          "BUSYKEY",
                                          "BUSYGROUP",
                                          "NOGROUP",
                                          "ERR no such key",
                                          "ERR index out of range",
                                          "ERR hash value is not",
                                          "ERR value is not an integer",
                                          "ERR value is not a valid float",
                                          "ERR increment or decrement would overflow",
                                          "ERR increment would produce NaN",
                                          "ERR resulting score is not a number",
                                          "ERR The ID specified in XADD is equal or smaller",
                                          "ERR The ID specified in XSETID is smaller",
                                          "ERR The XGROUP subcommand requires the key to exist"};
  return std::ranges::any_of(kStarts, [&](auto start) { return error.starts_with(start); });
}

bool redis_fails_too(const LogRunner::Failure& failure) {
  if (failure.kind != LogRunner::Failure::Kind::kScript) return comes_from_data(failure.error);
  return failure.error.find("Unknown Redis command") == std::string_view::npos;
}

// A command of a type that we lack, or one that carries a value or code that we cannot take.
bool is_skippable(const LogRunner::Failure& failure) {
  if (failure.error.starts_with("IOERR")) return false;
  return failure.kind == LogRunner::Failure::Kind::kUnknown || failure.args.is(0, "restore") ||
         failure.args.is(0, "function");
}

}  // namespace

Intake::Intake(const ImportJob& job, StoreBuilder& builder, ImportReport& report)
    : job_(job),
      builder_(builder),
      report_(report),
      runner_(builder.databases(), builder.fetcher(), builder.services(),
              [this](const LogRunner::Failure& failure) { judge(failure); }) {}

void Intake::read_dump(RdbReader& reader, const std::string& path) {
  path_ = path;
  bytes_total_ = reader.size();
  load(reader, job_.clock.now());
  reach(bytes_total_);
}

std::optional<LogPosition> Intake::read_log(const AofLayout& log) {
  bytes_total_ = log.total_bytes();
  const AofEnd end = read_aof(job_.files, log, *this);
  run_gathered();
  // Without a position, the torn write is Redis's. Ours was never acknowledged.
  if (end.torn && !end.position && !job_.settings.aof_load_truncated) {
    throw StorageError(end.torn->describe() +
                       ". With `aof-load-truncated yes`, what comes before it is imported");
  }
  report_.torn = end.torn;
  reach(bytes_total_ - bytes_before_);
  return end.position;
}

void Intake::begin_file(const AofFile& file, const std::optional<IncrHeader>& header) {
  run_gathered();
  const StoreState& copied = builder_.opening_state();
  if (header && copied.log_position.file != 0 && header->lineage != copied.lineage) {
    throw StorageError(file.path + " belongs to another database than the store");
  }
  path_ = file.path;
  bytes_before_ = std::exchange(bytes_begun_, bytes_begun_ + file.size);
  runner_.session.database = 0;
}

std::uint64_t Intake::rdb(const AofFile& file) {
  const std::unique_ptr<File> source = job_.files.open(file.path, OpenMode::kRead);
  RdbReader reader(*source, file.path);
  // Later commands may refer to keys that are overdue by now.
  load(reader, std::nullopt);
  return reader.offset();
}

void Intake::time(UnixMillis time) { report_.last_time = time; }

void Intake::command(const AofCommand& command) {
  const Role role = command.checked ? Role::kNormal : Role::kPrimary;
  const bool large = command.bytes.size() >= kGroupBytes;
  if (large || role != runner_.session.role) run_gathered();
  runner_.session.role = role;
  offsets_.push_back(command.offset);
  if (large) return run(command.bytes);
  gathered_.append(command.bytes);
  if (gathered_.size() >= kGroupBytes) run_gathered();
}

void Intake::load(RdbReader& reader, Expiry drop_expired_before) {
  loader::LoadOptions options{.drop_expired_before = drop_expired_before,
                              .between_slices = [&] { reach(reader.offset()); }};
  if (job_.skip_unsupported) {
    options.on_skip = [&](const RdbRecord& record) {
      ++report_.skipped[std::string(record.type_name)];
    };
  }
  const loader::Loaded loaded =
      loader::load_rdb(reader, builder_.databases(), builder_.services().settings, options);
  builder_.fit_cache();
  report_.expired_keys += loaded.expired_keys;

  if (const auto created = loaded.aux.find("ctime"); created != loaded.aux.end()) {
    report_.last_time = parse_unix_seconds(created->second);
  }

  // The command checks a library, which the loader does not.
  const std::uint64_t commands = report_.commands;
  for (const std::string& source : loaded.libraries) {
    offsets_.push_back(reader.offset());
    resp::append_command(gathered_, std::array<std::string_view, 3>{"function", "load", source});
  }
  run_gathered();
  report_.commands = commands;
}

void Intake::run_gathered() {
  if (gathered_.empty()) return;
  run(gathered_.view());
  gathered_.clear();
}

void Intake::run(std::string_view commands) {
  try {
    report_.commands += runner_.run(commands);
  } catch (const ProtocolError& error) {
    throw StorageError(
        fmt::format("{} is damaged after offset {}: {}", path_, offsets_.front(), error.what()));
  }
  reach(offsets_.back());
  offsets_.clear();
}

void Intake::judge(const LogRunner::Failure& failure) {
  constexpr std::uint64_t kWarningsMax = 10;
  const std::string name = to_lower(failure.args.bytes(0).substr(0, 64));
  const std::string what =
      fmt::format("{} at offset {} of {} fails with {}", quote(name), offsets_[failure.index],
                  path_, quote(failure.error.substr(0, 200)));
  if (runner_.session.role == Role::kPrimary && redis_fails_too(failure)) {
    if (++report_.failed_commands <= kWarningsMax) spdlog::warn("{}, as it does in Redis", what);
  } else if (job_.skip_unsupported && is_skippable(failure)) {
    ++report_.skipped[name];
  } else {
    throw StorageError(what);
  }
}

void Intake::reach(std::uint64_t offset) {
  builder_.keep_within_memory();
  if (job_.progress) job_.progress({bytes_before_ + offset, bytes_total_});
}

}  // namespace spillway
