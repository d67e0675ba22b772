#pragma once

#include "commands/command_context.h"

namespace spillway {

// The cached scripts, the compiled functions, and the one that is running.
class Scripts {
 public:
  explicit Scripts(const Services& /*services*/) {}

  // False if EVAL, EVALSHA or FCALL with these arguments is declared not to write.
  bool may_write(const CommandSpec& /*spec*/, const Arguments& /*args*/) const { return true; }
};

}  // namespace spillway
