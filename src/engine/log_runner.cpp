#include "engine/log_runner.h"

#include <algorithm>
#include <utility>

#include "commands/command_table.h"
#include "commands/dispatcher.h"
#include "engine/replication/point_annotation.h"

namespace spillway {
namespace {

// Whether a log may hold it, and later commands or the data may depend on it.
bool has_effect(const CommandSpec& spec, const Arguments& args) {
  if (spec.has(Flag::kWrite | Flag::kMayWrite)) return spec.name != "migrate";
  return spec.name == "select" ||
         (args.is(0, "script") && (args.is(1, "load") || args.is(1, "flush")));
}

}  // namespace

LogRunner::LogRunner(Databases& databases, Fetcher& fetcher, const Services& services,
                     std::function<void(const Failure&)> on_failure)
    : databases_(databases),
      fetcher_(fetcher),
      services_(services),
      on_failure_(std::move(on_failure)) {}

std::size_t LogRunner::run(std::string_view commands) {
  constexpr std::size_t kBatchRequests = 256;
  now_ = services_.clock.now();
  std::size_t ran = 0;
  for (std::size_t index = 0; !commands.empty();) {
    const std::size_t bytes = batch_.parse(commands, kBatchRequests);
    if (bytes == 0 || batch_.protocol_error()) throw ProtocolError("a command is not whole");
    commands.remove_prefix(bytes);
    for (std::size_t next = 0; next < batch_.size();) {
      for (const std::size_t end = prepare(next); next < end; ++next) {
        ran += execute(batch_[next], index++) ? 1 : 0;
      }
      databases_.spill(databases_.excess_bytes());
    }
  }
  return ran;
}

std::size_t LogRunner::prepare(std::size_t first) {
  const Fetcher::Plan plan = fetcher_.look_ahead(batch_, first, session.database, false);
  if (!plan.job) return std::max(plan.end, first + 1);
  const std::size_t end = fetcher_.run(plan);
  if (after_reads) after_reads();
  return end;
}

bool LogRunner::execute(const Request& request, std::size_t index) {
  const Arguments args = batch_.arguments(request);
  const auto fail = [&](Failure::Kind kind, std::string_view error) {
    on_failure_({kind, index, args, error});
    return false;
  };
  const CommandSpec* const spec = request.spec;
  if (spec == nullptr) {
    if (const auto point = point_annotation::parse(args)) {
      databases_.replication = *point;
      return false;
    }
    return fail(identify_command(args) ? Failure::Kind::kRefused : Failure::Kind::kUnknown,
                explain_refusal(args));
  }
  // Only whole transactions come here, and nobody is there to hear a message.
  if (spec->has(Flag::kPubSub) || spec->name == "multi" || spec->name == "exec") return false;
  if (!has_effect(*spec, args)) {
    if (spec->has(Flag::kReadOnly) || spec->name == "ping") return false;
    return fail(Failure::Kind::kRefused, "ERR this command has no place in a log");
  }

  // The data leaves the point that it was at, and a replica's commit ends by naming the next.
  databases_.replication.id.clear();
  replies_.tail.clear();
  Unit unit(databases_, nullptr, now_);
  CommandContext context(args, session, writer_, unit, services_);
  if (const std::optional<std::string> error = dispatch(*spec, context, 0)) {
    return fail(Failure::Kind::kRefused, *error);
  }
  return !context.failed() || fail(Failure::Kind::kScript, replies_.tail.view());
}

void relieve_memory(Databases& databases, MemoryBudget& budget, Instant now) {
  databases.pages().forget_passed();
  budget.measure(now);
  while (databases.tidy_some() || budget.relieve_some()) {
  }
}

}  // namespace spillway
