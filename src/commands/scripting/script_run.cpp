#include "commands/scripting/script_run.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <span>

#include "commands/scripting/conversion.h"
#include "commands/server_control.h"
#include "scripting/stack.h"

namespace spillway {
namespace {

constexpr std::size_t kFirstKeyIndex = 3;
constexpr std::chrono::milliseconds kServingPeriod{1};

void push_words(lua_State* state, std::span<const std::string_view> words) {
  lua_createtable(state, static_cast<int>(words.size()), 0);
  int index = 0;
  for (const std::string_view word : words) {
    lua::push(state, word);
    lua_rawseti(state, -2, ++index);
  }
}

}  // namespace

void ScriptRun::execute(std::size_t keys) {
  ctx_.unit().allow_retry(false);
  ctx_.log_nothing();
  ctx_.notify_nothing();
  const std::uint64_t start = ctx_.reply().sink().end();
  const std::size_t bytes_max = script_memory_bytes_max(ctx_);
  std::optional<lua::Failure> failure =
      program_.sandbox.enter(bytes_max, this, [&](lua_State* state) {
        call_program(state, keys);
        program_.sandbox.raise_if_stopped(state);
        reply_with_value(ctx_, state, caller_.protocol(), bytes_max);
      });
  if (!failure) return;
  if (exception_) std::rethrow_exception(exception_);
  ctx_.reply().sink().take_back(start);
  if (!failure->place.empty()) {
    failure->message += fmt::format(" script: {}, on {}.", program_.name, failure->place);
  }
  reply_with_error(ctx_, failure->message, failure->counted);
}

void ScriptRun::call_program(lua_State* state, std::size_t keys) {
  const std::span<const std::string_view> words = command().words().subspan(kFirstKeyIndex);
  program_.function.push(state);
  push_words(state, words.first(keys));
  push_words(state, words.subspan(keys));
  if (program_.kind == ScriptKind::kFunction) return lua_call(state, 2, 1);
  lua::Sandbox::call_with_globals(state);
}

void ScriptRun::abandon() {
  exception_ = std::current_exception();
  program_.sandbox.stop("ERR A command has failed");
}

std::chrono::milliseconds ScriptRun::duration() const {
  const Instant now = ctx_.services().clock.instant();
  return std::chrono::floor<std::chrono::milliseconds>(now - started_.value_or(now));
}

const char* ScriptRun::busy_error() const {
  return program_.kind == ScriptKind::kEval ? "BUSY Redis is busy running a script. You can only "
                                              "call SCRIPT KILL or SHUTDOWN NOSAVE."
                                            : "BUSY Redis is busy running a script. You can only "
                                              "call FUNCTION KILL or SHUTDOWN NOSAVE.";
}

void ScriptRun::kill(ScriptKind kind) {
  if (caller_.has_written() || ctx_.unit().replaying()) {
    throw CommandError(
        "UNKILLABLE Sorry the script already executed write commands against the dataset. You can "
        "either wait the script termination or kill the server in a hard way using the SHUTDOWN "
        "NOSAVE command.");
  }
  if (kind != program_.kind) throw CommandError(busy_error());
  spdlog::info("The script {} is killed", program_.name);
  program_.sandbox.stop("ERR Script killed by user with SCRIPT KILL...");
}

void ScriptRun::check_in() {
  const std::uint64_t threshold_ms = ctx_.settings().busy_reply_threshold_ms;
  if (threshold_ms == 0 || ctx_.session().link == nullptr) return;
  const Instant now = ctx_.services().clock.instant();
  if (!started_) started_ = now;
  if (served_others_) {
    if (now - *served_others_ < kServingPeriod) return;
  } else {
    if (static_cast<std::uint64_t>((now - *started_) / std::chrono::milliseconds(1)) < threshold_ms)
      return;
    spdlog::warn("The script {} is still running after {} ms, so other clients are told BUSY",
                 program_.name, threshold_ms);
  }
  served_others_ = now;
  try {
    ctx_.server().serve_others(busy_error());
  } catch (const std::exception&) {
    abandon();
  }
}

}  // namespace spillway
