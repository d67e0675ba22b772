#include "commands/scripting/redis_api.h"

#include <absl/strings/str_split.h>
#include <spdlog/spdlog.h>

#include <array>
#include <cmath>
#include <string>

#include "commands/redis_version.h"
#include "commands/scripting/conversion.h"
#include "scripting/sha1.h"
#include "scripting/stack.h"

namespace spillway {
namespace {

constexpr int kToLog = 1;
constexpr int kToReplicas = 2;
constexpr const char* kNotOneString = "ERR wrong number or type of arguments";

ScriptRun& current_run(lua_State* state) {
  const lua::Sandbox& sandbox = lua::Sandbox::of(state);
  sandbox.raise_if_stopped(state);
  auto* const run = sandbox.overseer<ScriptRun>();
  if (run == nullptr) raise_error(state, "ERR This can only be called from a running script");
  return *run;
}

std::string_view number_word(double number, std::vector<DoubleText>& numbers) {
  if (std::isnan(number)) return std::signbit(number) ? "-nan" : "nan";
  if (number == 0) return "0";
  return numbers.emplace_back(number);
}

// Makes the arguments a command's words. Returns the error, or null.
const char* read_words(lua_State* state, CallBuffers& buffers) {
  const int count = lua_gettop(state);
  if (count == 0) return "ERR Please specify at least one argument for this redis lib call";
  buffers.words.clear();
  buffers.numbers.clear();
  buffers.numbers.reserve(static_cast<std::size_t>(count));
  for (int index = 1; index <= count; ++index) {
    const int type = lua_type(state, index);
    if (type != LUA_TSTRING && type != LUA_TNUMBER) {
      return "ERR Lua redis lib command arguments must be strings or integers";
    }
    buffers.words.push_back(type == LUA_TSTRING
                                ? lua::bytes_at(state, index)
                                : number_word(lua_tonumber(state, index), buffers.numbers));
  }
  return nullptr;
}

// Pushes the command's reply, and tells whether that is an error.
bool push_outcome(lua_State* state) {
  ScriptRun& run = current_run(state);
  lua::Sandbox& sandbox = run.program().sandbox;
  CallBuffers& buffers = run.caller().buffers();
  if (const char* const fault = read_words(state, buffers)) {
    push_error(state, fault);
    return true;
  }
  std::optional<std::string> error;
  try {
    error = run.caller().call(sandbox.spare_bytes());
  } catch (const std::exception&) {
    run.abandon();
  }
  sandbox.raise_if_stopped(state);
  if (buffers.reply.overflowed()) sandbox.exhaust(state);
  if (error) {
    push_counted_error(state, *error);
    return true;
  }
  const std::string_view reply = buffers.reply.tail.view();
  push_reply(state, reply);
  return reply.starts_with('-');
}

int call(lua_State* state) {
  if (push_outcome(state)) lua::raise_top(state);
  return 1;
}

int protected_call(lua_State* state) {
  push_outcome(state);
  return 1;
}

int check_permission(lua_State* state) {
  CommandCaller& caller = current_run(state).caller();
  if (const char* const fault = read_words(state, caller.buffers())) raise_error(state, fault);
  const CommandSpec* const spec = caller.identify();
  if (spec == nullptr) raise_error(state, "ERR Invalid command passed to redis.acl_check_cmd()");
  if (!spec->accepts(caller.buffers().words.size())) {
    raise_error(state, "ERR Wrong number of args for redis.acl_check_cmd()");
  }
  lua_pushboolean(state, caller.permits(*spec) ? 1 : 0);
  return 1;
}

int set_protocol(lua_State* state) {
  if (lua_gettop(state) != 1) raise_error(state, "ERR redis.setresp() requires one argument.");
  const lua_Integer version = lua_tointeger(state, 1);
  if (version != 2 && version != 3) raise_error(state, "ERR RESP version must be 2 or 3.");
  current_run(state).caller().set_protocol(static_cast<resp::Protocol>(version));
  return 0;
}

int set_propagation(lua_State* state) {
  if (lua_gettop(state) != 1) raise_error(state, "ERR redis.set_repl() requires one argument.");
  const lua_Integer targets = lua_tointeger(state, 1);
  if (targets < 0 || targets > (kToLog | kToReplicas)) {
    raise_error(
        state, "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
  }
  current_run(state).caller().propagates = targets == (kToLog | kToReplicas);
  return 0;
}

int sha1_hex(lua_State* state) {
  if (lua_gettop(state) != 1) raise_error(state, "ERR wrong number of arguments");
  lua::push(state, Sha1::of(lua::bytes_at(state, 1)).text());
  return 1;
}

bool given_one_string(lua_State* state) {
  return lua_gettop(state) == 1 && lua_type(state, 1) == LUA_TSTRING;
}

int error_reply(lua_State* state) {
  std::string_view error = given_one_string(state) ? lua_tostring(state, 1) : kNotOneString;
  if (error.starts_with('-')) error.remove_prefix(1);
  push_error(state, error);
  return 1;
}

int status_reply(lua_State* state) {
  if (!given_one_string(state)) return error_reply(state);
  lua_createtable(state, 0, 1);
  lua::set_text(state, "ok", lua::bytes_at(state, 1));
  return 1;
}

int write_to_log(lua_State* state) {
  constexpr std::size_t kWordBytesMax = 4 * kKiB;
  constexpr std::array kLevels = {spdlog::level::trace, spdlog::level::debug, spdlog::level::info,
                                  spdlog::level::warn};
  const int count = lua_gettop(state);
  if (count < 2) raise_error(state, "ERR redis.log() requires two arguments or more.");
  if (lua_isnumber(state, 1) == 0) {
    raise_error(state, "ERR First argument must be a number (log level).");
  }
  const auto level = static_cast<std::size_t>(lua_tointeger(state, 1));
  if (level >= kLevels.size()) raise_error(state, "ERR Invalid log level.");
  if (!spdlog::should_log(kLevels[level])) return 0;
  std::string text;
  for (int index = 2; index <= count; ++index) {
    if (index > 2) text += ' ';
    text += lua::bytes_at(state, index).substr(0, kWordBytesMax);
  }
  spdlog::log(kLevels[level], "A script says {}", quote(text));
  return 0;
}

template <int kTruth>
int always_says(lua_State* state) {
  lua_pushboolean(state, kTruth);
  return 1;
}

int do_nothing(lua_State* /*state*/) { return 0; }

// A byte for each part.
int version_number() {
  int number = 0;
  for (const absl::string_view part : absl::StrSplit(kRedisVersion, '.')) {
    number = number << 8 | static_cast<int>(to_integer({part.data(), part.size()}));
  }
  return number;
}

}  // namespace

void set_log_and_version(lua_State* state) {
  lua::set_functions(state, {{"log", write_to_log}});
  int level = 0;
  for (const char* const name : {"LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING"}) {
    lua::set_number(state, name, level++);
  }
  lua::set_text(state, "REDIS_VERSION", kRedisVersion);
  lua::set_number(state, "REDIS_VERSION_NUM", version_number());
}

void add_redis_api(lua_State* state, ScriptKind kind) {
  lua_newtable(state);
  set_log_and_version(state);
  lua::set_functions(state, {{"call", call},
                             {"pcall", protected_call},
                             {"acl_check_cmd", check_permission},
                             {"setresp", set_protocol},
                             {"set_repl", set_propagation},
                             {"sha1hex", sha1_hex},
                             {"error_reply", error_reply},
                             {"status_reply", status_reply}});
  lua::set_number(state, "REPL_NONE", 0);
  lua::set_number(state, "REPL_AOF", kToLog);
  lua::set_number(state, "REPL_SLAVE", kToReplicas);
  lua::set_number(state, "REPL_REPLICA", kToReplicas);
  lua::set_number(state, "REPL_ALL", kToLog | kToReplicas);
  if (kind == ScriptKind::kEval) {
    // Effects are always what is replicated, and the other two are as outside Redis's debugger.
    lua::set_functions(state, {{"replicate_commands", always_says<1>},
                               {"breakpoint", always_says<0>},
                               {"debug", do_nothing}});
  }
  lua_setfield(state, -2, "redis");
}

}  // namespace spillway
