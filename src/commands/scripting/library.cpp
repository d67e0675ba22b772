#include "commands/scripting/library.h"

#include <absl/container/flat_hash_set.h>

#include <utility>

#include "commands/scripting/conversion.h"
#include "commands/scripting/redis_api.h"
#include "scripting/sealing.h"
#include "scripting/source.h"
#include "scripting/stack.h"

namespace spillway {
namespace {

constexpr std::chrono::milliseconds kLoadTimeMax{500};

// One run of a library's code.
class Loading final : public lua::Overseer {
 public:
  Loading(lua::Sandbox& sandbox, const Clock* clock) : sandbox_(sandbox), clock_(clock) {}

  // Takes the callback from the top of the stack.
  void add(lua_State* state, Function function) {
    if (!is_valid_name(function.name)) raise_error(state, kInvalidName);
    if (!names_.insert(function.name).second) {
      raise_error(state, "ERR Function already exists in the library");
    }
    text_bytes_ += function.name.size() + (function.description ? function.description->size() : 0);
    if (text_bytes_ > sandbox_.spare_bytes()) sandbox_.exhaust(state);
    function.callback = lua::Reference(state);
    functions.push_back(std::move(function));
  }

  std::vector<Function> functions;

 private:
  void check_in() override {
    if (clock_ == nullptr) return;
    const Instant now = clock_->instant();
    if (!started_) started_ = now;
    if (now - *started_ > kLoadTimeMax) sandbox_.stop("ERR FUNCTION LOAD timeout");
  }

  lua::Sandbox& sandbox_;
  const Clock* clock_;
  std::optional<Instant> started_;
  absl::flat_hash_set<std::string> names_;
  std::size_t text_bytes_ = 0;
};

void require(lua_State* state, bool holds, std::string_view error) {
  if (!holds) raise_error(state, "ERR " + std::string(error));
}

std::string text_argument(lua_State* state, int index, const std::string& which) {
  require(state, lua_isstring(state, index) != 0,
          which + " argument given to redis.register_function must be a string");
  return std::string(lua::bytes_at(state, index));
}

ScriptFlag flags_argument(lua_State* state) {
  require(state, lua_istable(state, -1),
          "flags argument to redis.register_function must be a table representing function flags");
  ScriptFlag flags = ScriptFlag::kNone;
  for (int index = 1; lua_rawgeti(state, -1, index), !lua_isnil(state, -1); ++index) {
    const std::optional<ScriptFlag> flag = script_flag_named(to_lower(lua::bytes_at(state, -1)));
    require(state, flag.has_value(), "unknown flag given");
    flags = flags | *flag;
    lua_pop(state, 1);
  }
  lua_pop(state, 1);
  return flags;
}

// These two leave the callback on top.
Function read_named_arguments(lua_State* state) {
  require(state, lua_istable(state, 1),
          "calling redis.register_function with a single argument is only applicable to Lua table "
          "(representing named arguments).");
  constexpr int kCallback = 2;
  lua_settop(state, kCallback);
  Function function;
  bool named = false;
  for (lua_pushnil(state); lua_next(state, 1) != 0; lua_pop(state, 1)) {
    require(state, lua_isstring(state, -2) != 0,
            "named argument key given to redis.register_function is not a string");
    const std::string key = to_lower(lua::bytes_at(state, -2));
    if (key == "function_name") {
      function.name = text_argument(state, -1, key);
      named = true;
    } else if (key == "description") {
      function.description = text_argument(state, -1, key);
    } else if (key == "flags") {
      function.flags = flags_argument(state);
    } else {
      require(state, key == "callback", "unknown argument given to redis.register_function");
      require(state, lua_isfunction(state, -1),
              "callback argument given to redis.register_function must be a function");
      lua_pushvalue(state, -1);
      lua_replace(state, kCallback);
    }
  }
  require(state, named, "redis.register_function must get a function name argument");
  require(state, !lua_isnil(state, kCallback),
          "redis.register_function must get a callback argument");
  return function;
}

Function read_positional_arguments(lua_State* state) {
  require(state, lua_gettop(state) == 2, "wrong number of arguments to redis.register_function");
  require(state, lua_isstring(state, 1) != 0,
          "first argument to redis.register_function must be a string");
  require(state, lua_isfunction(state, 2),
          "second argument to redis.register_function must be a function");
  return {.name = std::string(lua::bytes_at(state, 1))};
}

int register_function(lua_State* state) {
  auto* const loading = lua::Sandbox::of(state).overseer<Loading>();
  require(state, loading != nullptr,
          "redis.register_function can only be called on FUNCTION LOAD command");
  loading->add(state, lua_gettop(state) == 1 ? read_named_arguments(state)
                                             : read_positional_arguments(state));
  return 0;
}

}  // namespace

LibraryLoader::LibraryLoader()
    : sandbox_([](lua_State* state) { add_redis_api(state, ScriptKind::kFunction); }) {
  sandbox_.enter(lua::Sandbox::kUnlimited, nullptr, [this](lua_State* state) {
    lua_newtable(state);
    lua::forbid_unknown_names(state);
    lua_newtable(state);
    lua::forbid_unknown_names(state);
    lua::set_functions(state, {{"register_function", register_function}});
    set_log_and_version(state);
    lua::seal(state);
    lua_setfield(state, -2, "redis");
    loading_globals_ = lua::Reference(state);
  });
}

Library LibraryLoader::load(const LibraryHeader& header, LoadLimits limits) {
  Loading loading(sandbox_, limits.clock);
  bool compiled = false;
  const std::optional<lua::Failure> failure =
      sandbox_.enter(limits.memory_bytes, &loading, [&](lua_State* state) {
        compiled = lua::compile(state, header.code, "@user_function");
        if (!compiled) {
          return sandbox_.stop("ERR Error compiling function: " +
                               std::string(lua::bytes_at(state, -1)));
        }
        loading_globals_.push(state);
        lua::show_as_globals(state);
        lua_call(state, 0, 0);
      });
  sandbox_.enter(lua::Sandbox::kUnlimited, nullptr, [](lua_State* state) {
    lua::Sandbox::push_globals(state);
    lua::show_as_globals(state);
  });
  if (failure) {
    throw CommandError(compiled ? "ERR Error registering functions: " + failure->message
                                : failure->message);
  }
  if (loading.functions.empty()) throw CommandError("ERR No functions registered");
  return {header.name, std::move(loading.functions)};
}

}  // namespace spillway
