#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "commands/command_context.h"
#include "commands/command_spec.h"

namespace spillway {

class FunctionRegistry;
class ScriptCache;
class ScriptRun;
struct CallBuffers;
struct Program;

// For INFO.
struct ScriptStatistics {
  // What each of the two interpreters holds: used_memory_vm_eval and used_memory_vm_functions.
  std::size_t eval_vm_bytes = 0;
  std::size_t function_vm_bytes = 0;
  // What is kept beside them: used_memory_scripts_eval and used_memory_functions.
  std::size_t script_bytes = 0;
  std::size_t function_bytes = 0;
  std::size_t cached_scripts = 0;
  std::uint64_t evicted_scripts = 0;
  std::size_t libraries = 0;
  std::size_t functions = 0;
};

// The cached scripts, the compiled functions, and the one that is running.
class Scripts {
 public:
  Scripts();
  ~Scripts();

  // False if EVAL, EVALSHA or FCALL with these arguments is declared not to write.
  bool may_write(const CommandSpec& spec, const Arguments& args) const;

  ScriptStatistics statistics(Unit& unit);
  void reset_statistics();

  ScriptCache& cache() { return *cache_; }
  // As the unit's libraries are now.
  FunctionRegistry& functions(Unit& unit);

  // Does the work of EVAL or FCALL, whose arguments name this many keys.
  void run(CommandContext& ctx, const Program& program, std::size_t keys, bool read_only);
  // Null unless a script is under way.
  ScriptRun* running() const { return running_; }

 private:
  std::unique_ptr<ScriptCache> cache_;
  std::unique_ptr<FunctionRegistry> functions_;
  std::unique_ptr<CallBuffers> buffers_;
  ScriptRun* running_ = nullptr;
};

}  // namespace spillway
