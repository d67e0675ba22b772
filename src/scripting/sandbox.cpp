#include "scripting/sandbox.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <cstdlib>
#include <new>
#include <random>

#include "scripting/libraries.h"
#include "scripting/sealing.h"
#include "scripting/stack.h"
#include "spillway/error.h"

namespace spillway::lua {
namespace {

constexpr int kInstructionsPerCheck = 1000;
constexpr std::size_t kIdleScratchBytesMax = 64 * kKiB;
constexpr std::size_t kIdleGarbageBytesMax = kMiB;
constexpr std::string_view kExhausted =
    "ERR Script needs more memory than script-max-memory allows";

// What stays on the main thread's stack, and in the registry.
constexpr int kErrorHandlerIndex = 1;
constexpr int kEntryIndex = 2;
constexpr int kGlobalsSlot = 1;
constexpr int kKeysNameSlot = 2;
constexpr int kArgumentsNameSlot = 3;

// Lua would end the process. It comes to this when it cannot grow a coroutine that is not running,
// by which time the sandbox is stopped, and the call that resumes the coroutine catches this.
int escape_panic(lua_State* /*state*/) { throw std::bad_alloc(); }

std::string describe_error(lua_State* state) {
  if (lua_istable(state, -1)) {
    push_raw_field(state, -1, "err");
    return lua_isstring(state, -1) != 0 ? lua_tostring(state, -1) : "ERR unknown error";
  }
  if (lua_isboolean(state, -1)) return lua_toboolean(state, -1) != 0 ? "ERR true" : "ERR false";
  return std::string("ERR ") +
         (lua_isstring(state, -1) != 0 ? lua_tostring(state, -1) : luaL_typename(state, -1));
}

}  // namespace

Sandbox::Sandbox(Body add_globals) : random_(std::uint64_t{std::random_device()()} << 16) {
  state_ = lua_newstate(allocate, this);
  ensure(state_ != nullptr, "there is memory for an interpreter");
  lua_atpanic(state_, escape_panic);

  lua_pushvalue(state_, LUA_GLOBALSINDEX);
  lua_pushvalue(state_, -1);
  lua_rawseti(state_, LUA_REGISTRYINDEX, kGlobalsSlot);
  push(state_, "KEYS");
  lua_rawseti(state_, LUA_REGISTRYINDEX, kKeysNameSlot);
  push(state_, "ARGV");
  lua_rawseti(state_, LUA_REGISTRYINDEX, kArgumentsNameSlot);
  add_standard_libraries(state_);
  add_bit_library(state_);
  add_json_library(state_);
  add_msgpack_library(state_);
  add_struct_library(state_);
  add_globals(state_);
  seal_globals(state_);

  lua_pushcfunction(state_, note_place);
  lua_pushcfunction(state_, run_body);
  lua_sethook(state_, on_instructions, LUA_MASKCOUNT, kInstructionsPerCheck);
  collect(state_);
}

Sandbox::~Sandbox() { lua_close(state_); }

Sandbox& Sandbox::of(lua_State* state) {
  void* self = nullptr;
  lua_getallocf(state, &self);
  return *static_cast<Sandbox*>(self);
}

void Sandbox::push_globals(lua_State* state) {
  lua_rawgeti(state, LUA_REGISTRYINDEX, kGlobalsSlot);
}

void Sandbox::call_with_globals(lua_State* state) {
  push_globals(state);
  lua_rawgeti(state, LUA_REGISTRYINDEX, kKeysNameSlot);
  lua_pushvalue(state, -4);
  lua_rawset(state, -3);
  lua_rawgeti(state, LUA_REGISTRYINDEX, kArgumentsNameSlot);
  lua_pushvalue(state, -3);
  lua_rawset(state, -3);
  lua_pop(state, 3);
  lua_call(state, 0, 1);
}

std::optional<Failure> Sandbox::enter(std::size_t memory_bytes_max, Overseer* overseer, Body body) {
  ensure(body_ == nullptr, "a sandbox is entered once at a time");
  // Lua allocates unprotected once an error has unwound, so the limit ends with the body.
  const auto within_limit = [&](lua_State* state) {
    set_limit(memory_bytes_max);
    const absl::Cleanup lift = [this] { set_limit(kUnlimited); };
    body(state);
  };
  const Body limited = within_limit;
  body_ = &limited;
  overseer_ = overseer;
  lua_pushvalue(state_, kEntryIndex);
  const int status = lua_pcall(state_, 0, 0, kErrorHandlerIndex);
  body_ = nullptr;
  overseer_ = nullptr;

  std::optional<Failure> failure;
  if (status != 0 || stopped()) [[unlikely]] {
    failure = take_failure();
  }
  tidy(memory_bytes_max);
  return failure;
}

int Sandbox::run_body(lua_State* state) {
  (*of(state).body_)(state);
  return 0;
}

int Sandbox::note_place(lua_State* state) {
  lua_Debug frame{};
  for (int level = 1; level <= 2 && lua_getstack(state, level, &frame) != 0; ++level) {
    lua_getinfo(state, "Sl", &frame);
    of(state).error_place_ = fmt::format("{}:{}", frame.source, frame.currentline);
    if (std::string_view(frame.what) != "C") break;
  }
  return 1;
}

Failure Sandbox::take_failure() {
  Failure failure = {std::exchange(stop_reason_, {}), std::exchange(error_place_, {})};
  if (failure.message.empty()) {
    if (lua_istable(state_, -1)) {
      push_raw_field(state_, -1, kCountedField);
      failure.counted = lua_toboolean(state_, -1) != 0;
      lua_pop(state_, 1);
    }
    failure.message = describe_error(state_);
  }
  lua_settop(state_, kEntryIndex);
  return failure;
}

void Sandbox::tidy(std::size_t memory_bytes_max) {
  seeded_random_.reset();
  if (scratch_.capacity() > kIdleScratchBytesMax) scratch_ = {};
  if (std::exchange(collector_tuned_, false)) {
    lua_gc(state_, LUA_GCSETPAUSE, LUAI_GCPAUSE);
    lua_gc(state_, LUA_GCSETSTEPMUL, LUAI_GCMUL);
    lua_gc(state_, LUA_GCRESTART, 0);
  }
  // The collector works only while Lua allocates, so a large script's garbage would stay for long.
  if (collection_due_ || used_bytes_ > 2 * live_bytes_ + kIdleGarbageBytesMax ||
      used_bytes_ > collection_bytes(memory_bytes_max)) {
    push_globals(state_);
    for (const int slot : {kKeysNameSlot, kArgumentsNameSlot}) {
      lua_rawgeti(state_, LUA_REGISTRYINDEX, slot);
      lua_pushnil(state_);
      lua_rawset(state_, -3);
    }
    lua_pop(state_, 1);
    collect(state_);
  }
}

void Sandbox::stop(std::string_view reason) {
  if (!stopped()) stop_reason_ = reason;
  lua_sethook(state_, on_instructions, LUA_MASKCOUNT, 1);
}

void Sandbox::raise_if_stopped(lua_State* state) const {
  if (!stopped()) return;
  // Whoever catches this gets it again at the next instruction.
  lua_sethook(state, on_instructions, LUA_MASKCOUNT, 1);
  lua_pushnil(state);
  raise_top(state);
}

void Sandbox::exhaust(lua_State* state) {
  stop(kExhausted);
  collection_due_ = true;
  lua_pushnil(state);
  raise_top(state);
}

void Sandbox::check_in(lua_State* state) {
  if (overseer_ != nullptr && !stopped()) overseer_->check_in();
  raise_if_stopped(state);
  if (collection_due_) collect(state);
}

void Sandbox::on_instructions(lua_State* state, lua_Debug* /*event*/) {
  lua_sethook(state, on_instructions, LUA_MASKCOUNT, kInstructionsPerCheck);
  of(state).check_in(state);
}

void* Sandbox::allocate(void* self, void* block, std::size_t old_size, std::size_t size) {
  Sandbox& sandbox = *static_cast<Sandbox*>(self);
  const std::size_t total = sandbox.used_bytes_ - old_size + size;
  if (total > sandbox.alarm_bytes_ && size > old_size) [[unlikely]] {
    if (!sandbox.admit_growth(total)) return nullptr;
  }
  void* result = nullptr;
  if (size == 0) {
    std::free(block);
  } else {
    result = block == nullptr ? std::malloc(size) : std::realloc(block, size);
    if (result == nullptr) return nullptr;
  }
  sandbox.used_bytes_ = total;
  return result;
}

// Lua 5.1 cannot collect from within an allocation, so it does at the next instruction.
bool Sandbox::admit_growth(std::size_t bytes) {
  collection_due_ = true;
  lua_sethook(state_, on_instructions, LUA_MASKCOUNT, 1);
  if (bytes > bytes_max_) stop(kExhausted);
  return bytes <= bytes_max_;
}

// Half way to the limit, so that garbage does not use up a script's room.
std::size_t Sandbox::collection_bytes(std::size_t bytes_max) const {
  const std::size_t room = bytes_max - std::min(bytes_max, live_bytes_);
  return live_bytes_ + std::max(room / 2, bytes_max / 32);
}

void Sandbox::set_limit(std::size_t bytes_max) {
  bytes_max_ = bytes_max;
  alarm_bytes_ = std::min(bytes_max, collection_bytes(bytes_max));
}

void Sandbox::collect(lua_State* state) {
  const std::size_t bytes_max = bytes_max_;
  set_limit(kUnlimited);
  lua_gc(state, LUA_GCCOLLECT, 0);
  live_bytes_ = used_bytes_;
  collection_due_ = false;
  set_limit(bytes_max);
}

Reference::Reference(lua_State* state)
    : owner_(Sandbox::of(state).state_), slot_(luaL_ref(state, LUA_REGISTRYINDEX)) {}

Reference::~Reference() {
  if (owner_ != nullptr) luaL_unref(owner_, LUA_REGISTRYINDEX, slot_);
}

void Reference::push(lua_State* state) const { lua_rawgeti(state, LUA_REGISTRYINDEX, slot_); }

}  // namespace spillway::lua
