#include <string>

#include "commands/scripting/script_conversation.h"

namespace spillway {
namespace {

using namespace std::string_literals;

class SandboxTest : public ScriptConversation {
 protected:
  std::string text_of(const std::string& expression) { return eval("return " + expression).text; }
};
INSTANTIATE_TEST_SUITE_P(, SandboxTest, testing::Values(Mode::kHot), mode_name);

TEST_P(SandboxTest, GlobalsAndLibrariesCannotBeChanged) {
  for (const char* script :
       {"x = 1", "redis = 1", "redis.call = 1", "string.rep = 1", "rawset(_G, 'x', 1)",
        "rawset(cjson, 'encode', 1)", "setmetatable(_G, nil)", "table.insert(math, 1)",
        "getmetatable(_G).__index = {}", "getmetatable('').__index = {}",
        "getmetatable('').__index.rep = 1", "rawget(_G, 'string').rep = 1",
        "rawset(getmetatable(getmetatable(os)), 'x', 1)", "select(2, pairs(bit)).band = 1",
        "for _, v in pairs(_G) do if type(v) == 'table' then v.x = 1 end end",
        "loadstring('x = 1')()", "coroutine.wrap(function() loadstring('x = 1')() end)()"}) {
    EXPECT_THAT(eval(script), FailsWith("Attempt to modify a readonly table")) << script;
  }
  EXPECT_EQ(text_of("next(os)"), "clock");
  EXPECT_EQ(text_of("table.foreach(os, function(name) return name end)"), "clock");
}

TEST_P(SandboxTest, NothingLeadsOutside) {
  for (const char* name : {"io", "debug", "package", "require", "module", "dofile", "loadfile",
                           "print", "getfenv", "setfenv", "newproxy"}) {
    EXPECT_THAT(eval("return "s + name), FailsWith("nonexistent global variable")) << name;
  }
}

TEST_P(SandboxTest, BytecodeIsNotLoaded) {
  const std::string bytecode = text_of("string.dump(function() return 1 end)");
  EXPECT_THAT(eval(bytecode), FailsWith("unexpected symbol"));
  EXPECT_EQ(eval("return loadstring(string.dump(function() end)) == nil"), Reply::integer(1));
  EXPECT_EQ(eval("local t = {string.dump(function() end)} "
                 "return load(function() return table.remove(t) end) == nil"),
            Reply::integer(1));
  EXPECT_EQ(eval("local t = {'7', 'return '} "
                 "return load(function() collectgarbage() return table.remove(t) end)()"),
            Reply::integer(7));
}

TEST_P(SandboxTest, MemoryIsBoundedWhateverTakesIt) {
  run("CONFIG SET script-max-memory 2mb");
  run("SETRANGE large 4000000 x");
  for (const char* script :
       {"local t = {} while true do t[#t + 1] = {} end",
        "local s = 'x' while true do pcall(function() s = s .. s end) end",
        "local t = {} while true do local c = coroutine.wrap(function() end) "
        "t[#t + 1] = c pcall(c) pcall(c) end",
        "local t = {} while true do local c = coroutine.create(function() coroutine.yield() end) "
        "t[#t + 1] = c coroutine.resume(c, unpack({}, 1, 7000)) end",
        "local t = {} for i = 1, 60 do t = {t, t} end return t",
        "local t = {} for i = 1, 60 do t = {t, t} end return #cjson.encode(t)",
        "local t = {} for i = 1, 15 do t = {t, t, t, t, t} end return #cmsgpack.pack(t)",
        "return #redis.pcall('get', 'large')"}) {
    EXPECT_THAT(eval(script), FailsWith("script-max-memory")) << script;
    EXPECT_EQ(eval("return #string.rep('x', 300000)"), Reply::integer(300000)) << script;
  }
}

TEST_P(SandboxTest, GarbageDoesNotUseUpTheLimit) {
  run("CONFIG SET script-max-memory 2mb");
  EXPECT_EQ(eval("collectgarbage('stop') local s = string.rep('x', 200000) "
                 "for i = 1, 200 do local t = i .. s end return 1"),
            Reply::integer(1));
}

TEST_P(SandboxTest, NestingIsBounded) {
  EXPECT_THAT(eval("local function f() return 1 + f() end f()"), FailsWith("stack overflow"));
  EXPECT_THAT(eval("local function f() string.gsub('a', 'a', f) end f()"),
              FailsWith("stack overflow"));
  EXPECT_THAT(eval("return " + std::string(100'000, '{')), FailsWith("too many syntax levels"));
  EXPECT_THAT(eval("string.find(('a'):rep(1e6), ('a?'):rep(1e6))"),
              FailsWith("pattern too complex"));
  EXPECT_THAT(
      eval("local json = cjson.new() json.decode_max_depth(1e9) json.decode(('['):rep(1e6))"),
      FailsWith("too many nested"));
  EXPECT_THAT(
      eval("local json, t = cjson.new(), {} t[1] = t json.encode_max_depth(1e9) json.encode(t)"),
      FailsWith("excessive nesting"));
  EXPECT_THAT(eval("cmsgpack.unpack(('\\145'):rep(1e6))"), FailsWith("stack overflow"));
  EXPECT_THAT(eval("unpack({}, -2^31, 2^31 - 1)"), FailsWith("too many results"));
}

TEST_P(SandboxTest, AnyValueCanBeAnError) {
  EXPECT_THAT(eval("error(setmetatable({}, {__index = error}))"), FailsWith("ERR unknown error"));
  EXPECT_THAT(eval("error()"), FailsWith("ERR nil script:"));
  EXPECT_THAT(eval("error('two\\nlines')"), FailsWith("two lines"));
}

TEST_P(SandboxTest, SeedGivesRedisNumbersAndEndsWithItsScript) {
  const char* const seeded = "math.randomseed(5) return {math.random(1e6), math.random(5, 1e6)}";
  EXPECT_EQ(eval(seeded), integers({524840, 272858}));
  const std::string first = text_of("tostring(math.random())");
  eval(seeded);
  EXPECT_NE(text_of("tostring(math.random())"), first);
}

// The expected values in the rest are those of Redis 8.8.
TEST_P(SandboxTest, JsonIsWrittenAndReadAsInRedis) {
  EXPECT_EQ(text_of(R"(cjson.encode({1e15, 1/3, '\127/\n', {}, {a = cjson.null}, {[3] = true}}))"),
            R"([1e+15,0.33333333333333,"\u007f\/\n",{},{"a":null},[null,null,true]])");
  EXPECT_EQ(text_of(R"(cjson.decode([[{"a": [1, "\u00e9\ud83d\ude00\t"]}]]).a[2])"), "é😀\t");
  EXPECT_THAT(eval("cjson.decode('{1')"),
              FailsWith("Expected object key string but found T_NUMBER at character 2"));
  EXPECT_THAT(eval("cjson.encode({[20] = 1})"), FailsWith("excessively sparse array"));
  EXPECT_EQ(
      eval("cjson.decode_array_with_array_mt(true) return cjson.encode(cjson.decode('[[]]'))"),
      Reply::bulk("[[]]"));
}

TEST_P(SandboxTest, MessagePackIsWrittenAndReadAsInRedis) {
  EXPECT_EQ(text_of("cmsgpack.pack({128, -33, -129, 0.5, 'a', {k = false}}, nil)"),
            "\x96\xcc\x80\xd0\xdf\xd1\xff\x7f\xca\x3f\0\0\0\xa1\x61\x81\xa1k\xc2\xc0"s);
  EXPECT_EQ(eval("return {cmsgpack.unpack(cmsgpack.pack(2^40, -2^31 - 1, 65536))}"),
            integers({1'099'511'627'776, -2'147'483'649, 65536}));
  EXPECT_EQ(eval("return {cmsgpack.unpack_one('\\1\\2\\3', 1)}"), integers({2, 2}));
  EXPECT_THAT(eval("cmsgpack.unpack('\\221\\255\\255\\255\\255')"), FailsWith("Missing bytes"));
}

TEST_P(SandboxTest, StructuresAndBitsAreAsInRedis) {
  EXPECT_EQ(text_of("struct.pack('>!4 b i s c2', -1, 258, 'ab', 'xyz')"),
            "\xff\0\0\0\0\0\1\2ab\0xy"s);
  EXPECT_EQ(eval("return {struct.unpack('<hBc0', '\\254\\255\\2abc')}"),
            Reply::array({Reply::integer(-2), Reply::bulk("ab"), Reply::integer(6)}));
  EXPECT_THAT(eval("struct.unpack('i', 'abcd', -5)"), FailsWith("data string too short"));
  EXPECT_EQ(
      eval("return {bit.tobit(2^32 + 5), bit.arshift(-256, 4), bit.ror(1, 1), bit.bxor(1, 2, 7)}"),
      integers({5, -16, -2'147'483'648, 4}));
  EXPECT_EQ(text_of("bit.tohex(65535, -2^31)"), "0000FFFF");
}

}  // namespace
}  // namespace spillway
