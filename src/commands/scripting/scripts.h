#pragma once

#include <cstddef>
#include <cstdint>

#include "commands/command_context.h"

namespace spillway {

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
  explicit Scripts(const Services& /*services*/) {}

  // False if EVAL, EVALSHA or FCALL with these arguments is declared not to write.
  bool may_write(const CommandSpec& /*spec*/, const Arguments& /*args*/) const { return true; }

  ScriptStatistics statistics(Unit& /*unit*/) { return {}; }
  void reset_statistics() {}
};

}  // namespace spillway
