#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string_view>

#include "commands/command_context.h"
#include "commands/scripting/command_caller.h"
#include "scripting/sandbox.h"
#include "scripting/shebang.h"

namespace spillway {

enum class ScriptKind : std::uint8_t { kEval, kFunction };

// A compiled script or function.
struct Program {
  ScriptKind kind;
  // A script's is its digest.
  std::string_view name;
  ScriptFlag flags;
  lua::Sandbox& sandbox;
  const lua::Reference& function;
};

// What was logged has been admitted once, so it has no limit.
inline std::size_t script_memory_bytes_max(CommandContext& ctx) {
  return ctx.unit().replaying() ? lua::Sandbox::kUnlimited : ctx.settings().script_max_memory_bytes;
}

// One run of a program, as the whole of the command in `ctx`.
class ScriptRun final : public lua::Overseer {
 public:
  // Throws CommandError if it may not start now.
  ScriptRun(CommandContext& ctx, const Program& program, CallBuffers& buffers, bool read_only)
      : ctx_(ctx), program_(program), caller_(ctx, buffers, program.flags, read_only) {}

  // Replies with the result or the error. Throws StorageError.
  void execute(std::size_t keys);

  // For the program's own calls.
  CommandCaller& caller() { return caller_; }
  // Stops the program, and then throws the exception that is being handled.
  void abandon();

  // For other clients, while it overruns its time.
  const Program& program() const { return program_; }
  const Arguments& command() const { return ctx_.args(); }
  std::chrono::milliseconds duration() const;
  const char* busy_error() const;
  // Throws CommandError if it cannot be killed, or not as this kind.
  void kill(ScriptKind kind);

 private:
  void check_in() override;
  void call_program(lua_State* state, std::size_t keys);

  CommandContext& ctx_;
  const Program& program_;
  CommandCaller caller_;
  std::exception_ptr exception_;
  // Read at the first check, which most runs never reach.
  std::optional<Instant> started_;
  std::optional<Instant> served_others_;
};

}  // namespace spillway
