#include <optional>
#include <string_view>

#include "fuzz/targets.h"
#include "scripting/sandbox.h"
#include "scripting/source.h"
#include "scripting/stack.h"

namespace spillway::fuzz {
namespace {

constexpr std::string_view kScript = R"(
  local input = ...

  -- MessagePack cuts deep tables short, and a table as a key has no equal.
  local function comparable(value, depth)
    if type(value) ~= 'table' then return value == value end
    for key, each in pairs(value) do
      if depth == 16 or type(key) == 'table' or not comparable(each, depth + 1) then return false end
    end
    return depth < 16
  end
  local function equal(left, right)
    if type(left) ~= 'table' or type(right) ~= 'table' then return left == right end
    for key, each in pairs(left) do if not equal(each, right[key]) then return false end end
    for key in pairs(right) do if left[key] == nil then return false end end
    return true
  end

  pcall(cmsgpack.unpack_limit, input, 2, 1)
  local read, value = pcall(cmsgpack.unpack, input)
  if read then
    local packed = cmsgpack.pack(value)
    assert(not comparable(value, 0) or equal(value, cmsgpack.unpack(packed)), 'MessagePack differs')
  end

  local written, text = pcall(function() return cjson.encode(cjson.decode(input)) end)
  -- The keys of an object may come in another order.
  assert(not written or #cjson.encode(cjson.decode(text)) == #text, 'JSON differs')

  local format, data = input:match('^([^\n]*)\n(.*)')
  if not format then return end
  local fields = {pcall(struct.unpack, format, data)}
  local sized, size = pcall(struct.size, format)
  assert(not (fields[1] and sized) or fields[#fields] == size + 1, 'the size differs')
  pcall(function() struct.pack(format, unpack(fields, 2)) end)
)";

}  // namespace

void lua_target(std::string_view input) {
  static lua::Sandbox sandbox([](lua_State* /*state*/) {});
  static std::optional<lua::Reference> script;
  const std::optional<lua::Failure> failure =
      sandbox.enter(256 * kMiB, nullptr, [&](lua_State* state) {
        if (!script) {
          if (!lua::compile(state, kScript, "@script")) lua::raise_top(state);
          script.emplace(state);
        }
        script->push(state);
        lua::push(state, input);
        lua_call(state, 1, 0);
      });
  if (failure) require(false, "what a library reads, it writes back", failure->message);
}

}  // namespace spillway::fuzz
