#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scripting/sandbox.h"
#include "scripting/shebang.h"
#include "spillway/clock.h"

namespace spillway {

struct Function {
  std::string name;
  std::optional<std::string> description;
  ScriptFlag flags = ScriptFlag::kNone;
  lua::Reference callback;
};

struct Library {
  std::string name;
  std::vector<Function> functions;
};

// What a library may take to load. One that has been admitted before has no limits.
struct LoadLimits {
  std::size_t memory_bytes = lua::Sandbox::kUnlimited;
  // Null for no limit of time.
  const Clock* clock = nullptr;
};

// The interpreter that libraries live in. It must outlive them.
class LibraryLoader {
 public:
  LibraryLoader();

  // Runs a library's code, which registers its functions. Throws CommandError.
  Library load(const LibraryHeader& header, LoadLimits limits);

  lua::Sandbox& sandbox() { return sandbox_; }

 private:
  lua::Sandbox sandbox_;
  // All that a library sees while it loads.
  lua::Reference loading_globals_;
};

}  // namespace spillway
