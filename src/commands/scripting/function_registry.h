#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/scripting/library.h"
#include "commands/scripting/script_run.h"
#include "keyspace/unit.h"

namespace spillway {

// The compiled form of the database's libraries, whose sources are part of its data. What changes
// them edits a unit, and leaves the logging to its caller. A refusal is a CommandError, and changes
// nothing.
class FunctionRegistry {
 public:
  // A library that is compiled, but not yet part of the database.
  struct Candidate {
    std::string_view source;
    std::unique_ptr<Library> library;
  };

  // Compiles the unit's libraries, unless they are the ones that it has.
  void follow(Unit& unit);

  // A function's name matches in any letter case. The program is valid until the next change.
  std::optional<Program> find(std::string_view name);
  bool has_library(std::string_view name) const { return libraries_by_name_.contains(name); }

  // It must be added or dropped before any other change.
  Candidate compile(std::string_view source, LoadLimits limits);
  // Each takes the place of the library of its name, or with `alone` they take the place of all.
  void add(Unit& unit, std::vector<Candidate> candidates, bool alone);
  void remove(Unit& unit, std::string_view name);
  void flush(Unit& unit);

  // The two lists are in the same order.
  std::span<const std::unique_ptr<Library>> libraries() const { return libraries_; }
  std::span<const std::string> sources() const { return *sources_; }
  std::size_t function_count() const { return functions_.size(); }
  std::size_t vm_bytes() { return loader_ ? loader_->sandbox().memory_bytes() : 0; }
  std::size_t own_bytes() const;

 private:
  struct IgnoringCase {
    std::size_t operator()(std::string_view name) const;
    bool operator()(std::string_view left, std::string_view right) const {
      return equals_ignoring_case(left, right);
    }
  };
  struct Entry {
    const Library* library;
    const Function* function;
  };
  using Functions = absl::flat_hash_map<std::string_view, Entry, IgnoringCase, IgnoringCase>;
  using Sources = std::vector<std::string>;

  void check_names(std::span<const Candidate> candidates, bool alone) const;
  void link(std::unique_ptr<Library> library);
  void unlink(std::string_view name, Sources& sources);
  void unlink_all();
  Sources take_sources();
  void publish(Unit& unit, Sources sources);

  std::optional<LibraryLoader> loader_;
  std::vector<std::unique_ptr<Library>> libraries_;
  absl::flat_hash_map<std::string_view, const Library*, std::hash<std::string_view>,
                      std::equal_to<>>
      libraries_by_name_;
  Functions functions_;
  Libraries sources_ = std::make_shared<const Sources>();
  // The same list, if it was made here.
  Sources* own_sources_ = nullptr;
};

}  // namespace spillway
