#pragma once

#include <absl/functional/function_ref.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>

#include "spillway/byte_buffer.h"

struct lua_State;
struct lua_Debug;

namespace spillway::lua {

// The field of an error's table which says that the statistics have it already.
constexpr const char* kCountedField = "ignore_error_stats_update";

// Why Lua code ended early.
struct Failure {
  // Starts with an error's code.
  std::string message;
  // "@chunk:line", if that is known.
  std::string place;
  bool counted = false;
};

// Whoever has Lua code run.
class Overseer {
 public:
  virtual ~Overseer() = default;
  // Called every thousand instructions or sooner. It may stop the sandbox, and may not throw.
  virtual void check_in() = 0;
};

// A Lua 5.1 interpreter whose code reaches no file, loads no bytecode, cannot change the globals or
// the libraries, and is bounded in memory and nesting.
class Sandbox {
 public:
  static constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();
  using Body = absl::FunctionRef<void(lua_State*)>;

  // `add_globals` finds the table of globals on top. The tables that it adds become read-only.
  explicit Sandbox(Body add_globals);
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  static Sandbox& of(lua_State* state);

  // The only way in. `body` gets an empty stack, and the interpreter may hold this much meanwhile.
  std::optional<Failure> enter(std::size_t memory_bytes_max, Overseer* overseer, Body body);
  std::size_t memory_bytes() const { return used_bytes_; }

  // The rest is for code that runs inside.

  // Null if the overseer is of another class.
  template <typename Kind>
  Kind* overseer() const {
    const bool fits = overseer_ != nullptr && typeid(*overseer_) == typeid(Kind);
    return fits ? static_cast<Kind*>(overseer_) : nullptr;
  }

  // Ends the code with this error, whatever pcall does. The first reason counts.
  void stop(std::string_view reason);
  bool stopped() const { return !stop_reason_.empty(); }
  void raise_if_stopped(lua_State* state) const;
  // Lets the overseer check in, and raises an error if the code is to stop.
  void check_in(lua_State* state);
  // Stops the code for want of memory.
  [[noreturn]] void exhaust(lua_State* state);
  std::size_t spare_bytes() const { return bytes_max_ - std::min(bytes_max_, used_bytes_); }

  // Pushes the table behind the globals, which the host alone may change.
  static void push_globals(lua_State* state);

  // Calls a function for one result. The two values above it are the globals KEYS and ARGV
  // meanwhile.
  static void call_with_globals(lua_State* state);

  // What a script does to these does not outlast it.
  void note_collector_tuned() { collector_tuned_ = true; }
  void seed_random(std::uint64_t seed) { seeded_random_ = seed; }
  std::uint64_t& random_state() { return seeded_random_ ? *seeded_random_ : random_; }

 private:
  friend class Builder;
  friend class Reference;

  static void* allocate(void* self, void* block, std::size_t old_size, std::size_t size);
  static void on_instructions(lua_State* state, lua_Debug* event);
  static int run_body(lua_State* state);
  static int note_place(lua_State* state);

  bool admit_growth(std::size_t bytes);
  void set_limit(std::size_t bytes_max);
  std::size_t collection_bytes(std::size_t bytes_max) const;
  void collect(lua_State* state);
  Failure take_failure();
  void tidy(std::size_t memory_bytes_max);

  std::size_t used_bytes_ = 0;
  // As the last full collection left it.
  std::size_t live_bytes_ = 0;
  std::size_t bytes_max_ = kUnlimited;
  // Growth beyond this is refused, or calls for a full collection.
  std::size_t alarm_bytes_ = kUnlimited;
  bool collection_due_ = false;
  bool collector_tuned_ = false;

  const Body* body_ = nullptr;
  Overseer* overseer_ = nullptr;
  std::string stop_reason_;
  std::string error_place_;
  ByteBuffer scratch_;
  std::uint64_t random_;
  std::optional<std::uint64_t> seeded_random_;
  lua_State* state_ = nullptr;
};

// Builds a string within the sandbox's limit. No Lua code may run meanwhile, since all share one
// buffer.
class Builder {
 public:
  explicit Builder(lua_State* state)
      : state_(state), sandbox_(Sandbox::of(state)), bytes_(sandbox_.scratch_) {
    bytes_.clear();
  }

  void append(std::string_view bytes) {
    if (size() + bytes.size() > sandbox_.spare_bytes()) sandbox_.exhaust(state_);
    bytes_.append(bytes);
  }
  void append(char byte) { append({&byte, 1}); }
  std::size_t size() const { return bytes_.size(); }
  std::string_view view() const { return empty() ? "" : bytes_.view(); }
  bool empty() const { return bytes_.empty(); }

 private:
  lua_State* state_;
  Sandbox& sandbox_;
  ByteBuffer& bytes_;
};

// Keeps a Lua value alive. It must end before its sandbox, and not while that is entered.
class Reference {
 public:
  Reference() = default;
  // Takes the value on top.
  explicit Reference(lua_State* state);
  Reference(Reference&& other) noexcept { *this = std::move(other); }
  Reference& operator=(Reference&& other) noexcept {
    std::swap(owner_, other.owner_);
    std::swap(slot_, other.slot_);
    return *this;
  }
  ~Reference();

  void push(lua_State* state) const;

 private:
  lua_State* owner_ = nullptr;
  int slot_ = 0;
};

}  // namespace spillway::lua
