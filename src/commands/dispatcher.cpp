#include "commands/dispatcher.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

namespace spillway {
namespace {

// Half a unit is in memory and cannot be undone. It is not in the log, so a restart drops it.
[[noreturn]] void halt_half_way(const CommandSpec& spec, const std::exception& error) {
  halt(fmt::format("{} failed after it began to write: {}", spec.name, error.what()));
}

}  // namespace

std::optional<std::string> dispatch(const CommandSpec& spec, CommandContext& context) {
  const std::uint64_t start = context.reply().sink().end();
  try {
    return dispatch_nested(spec, context);
  } catch (const StorageError& error) {
    if (context.unit().edits() > 0) halt_half_way(spec, error);
    spdlog::error("{} failed: {}", spec.name, error.what());
    context.reply().sink().take_back(start);
    return std::string("IOERR ") + error.what();
  }
}

std::optional<std::string> dispatch_nested(const CommandSpec& spec, CommandContext& context) {
  const std::uint64_t start = context.reply().sink().end();
  context.unit().audience = spec.audience;
  const std::size_t earlier_edits = context.unit().edits();
  try {
    spec.handler(context);
  } catch (const CommandError& error) {
    if (context.unit().edits() > earlier_edits) halt_half_way(spec, error);
    context.reply().sink().take_back(start);
    return error.what();
  }
  if (context.unit().edits() > earlier_edits && !context.logged()) {
    context.log_as(context.args().words());
  }
  return std::nullopt;
}

}  // namespace spillway
