#include "engine/dispatcher.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

namespace spillway {
namespace {

// Half a command is in memory and cannot be undone. It is not in the log, so a restart drops it.
void halt_if_edited(const CommandSpec& spec, CommandContext& context, const std::exception& error) {
  if (!context.unit().edited()) return;
  halt(fmt::format("{} failed after it began to write: {}", spec.name, error.what()));
}

}  // namespace

std::optional<std::string> dispatch(const CommandSpec& spec, CommandContext& context) {
  try {
    spec.handler(context);
  } catch (const CommandError& error) {
    halt_if_edited(spec, context, error);
    return error.what();
  } catch (const StorageError& error) {
    halt_if_edited(spec, context, error);
    spdlog::error("{} failed: {}", spec.name, error.what());
    return std::string("IOERR ") + error.what();
  }
  if (context.unit().edited() && !context.logged()) context.log_as(context.args().words());
  return std::nullopt;
}

}  // namespace spillway
