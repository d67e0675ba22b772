#include <fmt/core.h>

#include <string>

#include "commands/scripting/script_conversation.h"

namespace spillway {
namespace {

std::string library(const char* name, const char* function, const char* body) {
  return fmt::format("#!lua name={}\nredis.register_function('{}', function(keys, args) {} end)",
                     name, function, body);
}

class FunctionTest : public ScriptConversation {
 protected:
  Reply load(const std::string& source) {
    return run_words({"FUNCTION", "LOAD", "REPLACE", source});
  }
  std::size_t count_libraries() { return run("FUNCTION LIST").elements.size(); }
};
SPILLWAY_TEST_IN_EVERY_MODE(FunctionTest);

TEST_P(FunctionTest, LibrariesLastUntilTheyAreDeleted) {
  EXPECT_EQ(load(library("counters", "bump", "return redis.call('incrby', keys[1], args[1])")),
            Reply::bulk("counters"));
  load(library("other", "one", "return 1"));
  load(library("third", "three", "return 3"));
  run("FLUSHALL");
  EXPECT_EQ(run("FCALL BUMP 1 visits 5"), Reply::integer(5));
  EXPECT_EQ(run("FUNCTION DELETE other"), Reply::ok());
  EXPECT_THAT(run("FCALL one 0"), FailsWith("Function not found"));
  EXPECT_EQ(run("FCALL three 0"), Reply::integer(3));
  EXPECT_EQ(run("FUNCTION FLUSH"), Reply::ok());
  EXPECT_EQ(count_libraries(), 0U);
}

TEST_P(FunctionTest, RefusedLibraryChangesNothing) {
  load(library("first", "f", "return 1"));
  load(library("second", "g", "return 2"));
  EXPECT_THAT(run_words({"FUNCTION", "LOAD", library("first", "h", "")}),
              FailsWith("already exists"));
  EXPECT_THAT(load(library("first", "G", "")), FailsWith("Function G already exists"));
  EXPECT_THAT(load(library("first", "f", "not lua")), FailsWith("Error compiling function"));
  EXPECT_THAT(load("#!lua name=first\nredis.call('ping')"), FailsWith("variable 'call'"));
  EXPECT_THAT(load("#!lua name=first\n"), FailsWith("No functions registered"));
  EXPECT_EQ(run("FCALL f 0"), Reply::integer(1));
  EXPECT_EQ(count_libraries(), 2U);
}

TEST_P(FunctionTest, ReadOnlyCallNeedsTheFlag) {
  load(
      "#!lua name=lib\nlocal function f() return redis.pcall('set', 'a', 1) end\n"
      "redis.register_function('writer', f)\n"
      "redis.register_function{function_name='reader', callback=f, flags={'no-writes'}}");
  EXPECT_THAT(run("FCALL_RO writer 0"), FailsWith("with write flag"));
  EXPECT_THAT(run("FCALL reader 0"), FailsWith("read-only scripts"));
  EXPECT_EQ(run("FCALL writer 0"), Reply::ok());
}

TEST_P(FunctionTest, RestoreIsWholeEvenIfFunctionsChangeTheirLibrary) {
  load(library("first", "f", "return 1"));
  load(library("second", "g", "return 2"));
  const std::string payload = run("FUNCTION DUMP").text;
  run("FUNCTION FLUSH");
  load(library("first", "g", "return 3"));
  load(library("second", "f", "return 4"));
  load(library("third", "h", "return 5"));

  EXPECT_THAT(run_words({"FUNCTION", "RESTORE", payload}),
              FailsWith("Library first already exists"));
  EXPECT_THAT(run_words({"FUNCTION", "RESTORE", payload.substr(1)}), FailsWith("checksum"));
  EXPECT_EQ(run_words({"FUNCTION", "RESTORE", payload, "REPLACE"}), Reply::ok());
  crash_and_start();
  EXPECT_EQ(run("FCALL f 0"), Reply::integer(1));
  EXPECT_EQ(count_libraries(), 3U);
  EXPECT_EQ(run_words({"FUNCTION", "RESTORE", payload, "FLUSH"}), Reply::ok());
  crash_and_start();
  EXPECT_EQ(run("FUNCTION DUMP").text, payload);
}

class HotFunctionTest : public FunctionTest {};
INSTANTIATE_TEST_SUITE_P(, HotFunctionTest, testing::Values(Mode::kHot), mode_name);

TEST_P(HotFunctionTest, EndlessFunctionIsShownAndCanBeKilled) {
  load(library("lib", "spin", "while true do end"));
  EXPECT_THAT(
      run_beside({"FCALL", "spin", "0"}, {"FUNCTION STATS", "SCRIPT KILL", "FUNCTION KILL"}),
      FailsWith("killed by user"));
  ASSERT_THAT(replies_beside, ElementsAre(testing::_, FailsWith("BUSY"), Reply::ok()));
  EXPECT_EQ(replies_beside[0].elements.at(1).elements.at(3), Reply::bulks({"FCALL", "spin", "0"}));
}

TEST_P(HotFunctionTest, EndlessLoadTimesOut) {
  EXPECT_THAT(load("#!lua name=lib\nwhile true do end"), FailsWith("FUNCTION LOAD timeout"));
}

TEST_P(HotFunctionTest, LibraryIsRecoveredUnderALowerLimit) {
  load(
      "#!lua name=lib\nlocal s = ('x'):rep(3e6) redis.register_function('f', function() return #s "
      "end)");
  harness.crash();
  harness.start("--script-max-memory 1mb");
  run("CONFIG SET script-max-memory 64mb");
  EXPECT_EQ(run("FCALL f 0"), Reply::integer(3'000'000));
}

}  // namespace
}  // namespace spillway
