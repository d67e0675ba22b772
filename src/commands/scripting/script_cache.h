#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <string_view>

#include "commands/scripting/script_run.h"
#include "scripting/sandbox.h"
#include "scripting/sha1.h"
#include "scripting/shebang.h"

namespace spillway {

// The compiled scripts, by their digest. Those that came by EVAL alone make room for each other.
class ScriptCache {
 public:
  enum class Stay : std::uint8_t { kWhileUsed, kUntilFlushed };

  // Counts as a use. A program is valid until the next `add` or `flush`.
  std::optional<Program> find(const Sha1& sha);
  // Nothing if there is no such script.
  std::optional<ScriptFlag> flags_of(const Sha1& sha) const;
  // Compiles it unless it is known. Throws CommandError.
  Program add(std::string_view source, Stay stay, std::size_t memory_bytes_max);
  void flush();

  std::size_t size() const { return index_.size(); }
  std::size_t vm_bytes() const { return sandbox_ ? sandbox_->memory_bytes() : 0; }
  std::size_t own_bytes() const;
  std::uint64_t evictions = 0;

 private:
  struct Script {
    Sha1 sha;
    ScriptFlag flags;
    Stay stay;
    std::size_t source_bytes;
    lua::Reference function;
  };
  using List = std::list<Script>;

  void compile(const Sha1& sha, std::string_view source, Stay stay, std::size_t memory_bytes_max);
  void evict(std::size_t source_bytes_max);
  Program use(List::iterator script);

  std::optional<lua::Sandbox> sandbox_;
  List loaded_;
  // The least recently used comes first.
  List evictable_;
  std::size_t evictable_source_bytes_ = 0;
  absl::flat_hash_map<std::string_view, List::iterator, std::hash<std::string_view>,
                      std::equal_to<>>
      index_;
};

}  // namespace spillway
