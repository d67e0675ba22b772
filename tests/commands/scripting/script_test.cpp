#include <fmt/core.h>

#include <string>

#include "commands/scripting/script_conversation.h"
#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

constexpr const char* kReturnOne = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";

class ScriptTest : public ScriptConversation {};
SPILLWAY_TEST_IN_EVERY_MODE(ScriptTest);

class HotScriptTest : public ScriptConversation {};
INSTANTIATE_TEST_SUITE_P(, HotScriptTest, testing::Values(Mode::kHot), mode_name);

TEST_P(ScriptTest, ReachesKeysWhetherDeclaredOrNot) {
  run("MSET declared 1 undeclared 2");
  EXPECT_EQ(
      run(R"lua(EVAL "return redis.call('incrby', KEYS[1], ARGV[1] + redis.call('get', 'undeclared'))" 1 declared 4)lua"),
      Reply::integer(7));
  EXPECT_EQ(run("GET declared"), Reply::bulk("7"));
}

TEST_P(ScriptTest, EffectsAreLoggedAsOneUnitAndOutlastAnError) {
  EXPECT_THAT(eval("redis.call('set', 'a', 1) redis.call('incr', 'a')\nredis.call('lpop', 'a')"),
              FailsWith("on @user_script:2."));
  if (GetParam() == Mode::kHot) {
    EXPECT_THAT(take_log(), ElementsAre("MULTI", "set a 1", "incr a", "EXEC"));
  }
  crash_and_start();
  EXPECT_EQ(run("GET a"), Reply::bulk("2"));
}

TEST_P(ScriptTest, SelectEndsWithTheScript) {
  EXPECT_THAT(eval("redis.call('select', 3) redis.call('set', 'a', 1) error('no')"),
              FailsWith("no"));
  EXPECT_EQ(run("EXISTS a"), Reply::integer(0));
  run("SELECT 3");
  EXPECT_EQ(run("EXISTS a"), Reply::integer(1));
}

TEST_P(ScriptTest, UnsortedSetIsSortedForAScript) {
  run("SADD letters c a b");
  EXPECT_EQ(eval("return redis.call('sort', 'letters', 'by', 'nosort')"),
            Reply::bulks({"a", "b", "c"}));
}

TEST_P(HotScriptTest, ValuesBecomeReplies) {
  EXPECT_EQ(eval("return {1.9, 'a', true, false, {ok='fine'}, {err='E no'}, {double=0.5}, nil, 2}"),
            Reply::array({Reply::integer(1), Reply::bulk("a"), Reply::integer(1), Reply::null(),
                          Reply::status("fine"), Reply::error("E no"), Reply::bulk("0.5")}));
  run("HELLO 3");
  run("HSET h f v");
  EXPECT_EQ(eval("redis.setresp(3) return redis.call('hgetall', 'h')"),
            Reply::map({Reply::bulk("f"), Reply::bulk("v")}));
  EXPECT_EQ(eval("return redis.call('hgetall', 'h')"), Reply::bulks({"f", "v"}));
}

TEST_P(HotScriptTest, NumbersBecomeWordsWithoutLoss) {
  eval("redis.call('rpush', 'l', 2^53 - 1, 0.1, 1e300, -1/0)");
  EXPECT_EQ(run("LRANGE l 0 -1"), Reply::bulks({"9007199254740991", "0.1", "1e+300", "-inf"}));
}

TEST_P(HotScriptTest, RefusedCallsNameTheirCause) {
  EXPECT_THAT(eval("redis.call('nope')"), FailsWith("Unknown Redis command"));
  EXPECT_THAT(eval("redis.call('get')"), FailsWith("Wrong number of args"));
  EXPECT_THAT(eval("redis.call('multi')"), FailsWith("not allowed from script"));
  EXPECT_THAT(eval("redis.call('get', {})"), FailsWith("must be strings or integers"));
  EXPECT_THAT(eval("#!lua flags=no-writes\nredis.call('del', 'a')"),
              FailsWith("read-only scripts"));
  EXPECT_THAT(run(R"(EVAL_RO "redis.call('publish', 'a', 'b') " 0)"),
              FailsWith("read-only scripts"));
  EXPECT_THAT(eval("redis.set_repl(redis.REPL_NONE) redis.call('set', 'a', 1)"),
              FailsWith("REPL_ALL"));
  EXPECT_THAT(run("SCRIPT DEBUG YES"), FailsWith("no Lua debugger"));
  EXPECT_THAT(take_log(), IsEmpty());
}

TEST(ScriptServerTest, RenamedCommandsHaveTheirNewNamesExceptInTheLog) {
  const TempDirectory directory;
  {
    const ServerProcess server(spillway_command(directory.path(), "--rename-command set put"));
    SocketClient client(server.port());
    EXPECT_THAT(client.run_words({"EVAL", "redis.call('set', 'a', 1)", "0"}),
                FailsWith("Unknown Redis command"));
    EXPECT_EQ(client.run_words({"EVAL", "return redis.call('put', 'a', 1)", "0"}), Reply::ok());
  }
  const ServerProcess server(spillway_command(directory.path()));
  EXPECT_EQ(SocketClient(server.port()).run("GET a"), Reply::bulk("1"));
}

TEST_P(HotScriptTest, FailedReadEndsTheScriptWhateverPcallDoes) {
  run("SET cold 1");
  run("DEBUG SPILL");
  harness.files.watch([](FileOperation operation, const std::string& path) {
    if (operation == FileOperation::kRead) throw StorageError("cannot read " + path);
  });
  EXPECT_THAT(eval("pcall(redis.pcall, 'get', 'cold') return redis.pcall('set', 'after', 1)"),
              FailsWith("IOERR"));
  harness.files.watch([](FileOperation /*operation*/, const std::string& /*path*/) {});
  EXPECT_EQ(eval("return redis.call('exists', 'after')"), Reply::integer(0));
}

TEST_P(HotScriptTest, OnlyScriptsThatWereNotLoadedAreEvicted) {
  EXPECT_EQ(eval("return 1"), Reply::integer(1));
  EXPECT_EQ(run("SCRIPT LOAD 'return 1'"), Reply::bulk(kReturnOne));
  const std::string second = eval("return redis.sha1hex('return 2')").text;
  for (int number = 2; number <= 502; ++number) eval(fmt::format("return {}", number));
  EXPECT_EQ(run_words({"SCRIPT", "EXISTS", kReturnOne, second}), integers({1, 0}));
  EXPECT_EQ(run_words({"EVALSHA", kReturnOne, "0"}), Reply::integer(1));
  run("SCRIPT FLUSH");
  EXPECT_THAT(run_words({"EVALSHA", kReturnOne, "0"}), FailsWith("NOSCRIPT"));
}

TEST_P(HotScriptTest, LargeScriptsMakeRoomForEachOther) {
  run("CONFIG SET script-max-memory 1mb");
  for (int number = 0; number < 100; ++number) {
    ASSERT_EQ(eval(fmt::format("return #'{:050000}'", number)), Reply::integer(50000));
  }
}

TEST_P(HotScriptTest, EndlessScriptCanBeKilledHoweverItCatchesErrors) {
  for (const char* script :
       {"while true do end", "while true do pcall(function() while true do end end) end",
        "local function f() while true do end end while true do xpcall(f, f) end",
        "local c = coroutine while 1 do c.resume(c.create(function() while 1 do end end)) end",
        "local function f() for i = 1, 9 do coroutine.resume(coroutine.create(f)) end end f()"}) {
    EXPECT_THAT(run_beside({"EVAL", script, "0"}, {"PING", "FUNCTION KILL", "SCRIPT KILL"}),
                FailsWith("killed by user"))
        << script;
    EXPECT_THAT(replies_beside, ElementsAre(FailsWith("BUSY"), FailsWith("BUSY"), Reply::ok()));
    EXPECT_EQ(eval("return 1"), Reply::integer(1));
  }
  EXPECT_THAT(run("SCRIPT KILL"), FailsWith("NOTBUSY"));
}

TEST_P(HotScriptTest, ScriptThatHasWrittenCannotBeKilled) {
  EXPECT_EQ(run_beside({"EVAL", "redis.call('set', 'a', 1) for i = 1, 1e7 do end return 5", "0"},
                       {"SCRIPT KILL"}),
            Reply::integer(5));
  EXPECT_THAT(replies_beside, ElementsAre(FailsWith("UNKILLABLE")));
}

TEST_P(HotScriptTest, ShutdownThatMightSaveIsRefusedBesideAScript) {
  EXPECT_THAT(
      run_beside({"EVAL", "while true do end", "0"}, {"SHUTDOWN SAVE", "SHUTDOWN", "SCRIPT KILL"}),
      FailsWith("Script killed"));
  EXPECT_THAT(replies_beside,
              testing::ElementsAre(FailsWith("BUSY"), FailsWith("BUSY"), Reply::ok()));
}

TEST_P(HotScriptTest, ItsPingIsNotThatOfASubscriber) {
  run("HELLO 3");
  run("SUBSCRIBE news");
  EXPECT_EQ(eval("return redis.call('ping')"), Reply::status("PONG"));
}

}  // namespace
}  // namespace spillway
