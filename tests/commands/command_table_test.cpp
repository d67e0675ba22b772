#include "commands/command_table.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {
namespace {

using Request = std::vector<std::string_view>;
using Indexes = std::vector<std::size_t>;

Indexes key_indexes(const Request& request) {
  const Arguments args(request);
  Indexes indexes;
  find_command(args)->for_each_key(args, [&](std::size_t index) { indexes.push_back(index); });
  return indexes;
}

Preparation preparation(const Request& request) {
  const Arguments args(request);
  const auto decide = find_command(args)->preparation;
  return decide != nullptr ? decide(args) : Preparation::kKeys;
}

std::string refusal(const Request& request) {
  const Arguments args(request);
  return find_command(args) == nullptr ? explain_refusal(args) : "accepted";
}

TEST(CommandTableTest, EveryRowIsFoundInEitherCase) {
  for (const CommandSpec* row : all_commands()) {
    for (const std::string& name :
         {std::string(row->name), absl::AsciiStrToUpper(std::string(row->name))}) {
      const Command* const command = command_named(name);
      ASSERT_NE(command, nullptr) << name;
      EXPECT_EQ(command->spec, row) << name;
    }
  }
}

TEST(CommandTableTest, NameWithAnyBitWrongIsAnotherName) {
  for (const CommandSpec* row : all_commands()) {
    for (std::size_t bit = 0; bit < 8 * row->name.size(); ++bit) {
      std::string name(row->name);
      name[bit / 8] = static_cast<char>(name[bit / 8] ^ 1 << bit % 8);
      const Command* const found = command_named(name);
      EXPECT_TRUE(found == nullptr || found->spec->name == to_lower(name)) << name;
    }
  }
}

TEST(CommandTableTest, EveryRowIsCompleteAndItsKeysLieWithinItsArity) {
  for (const CommandSpec* row : all_commands()) {
    SCOPED_TRACE(row->name);
    const bool needs_subcommand = !command_named(row->name)->subcommands.empty() && row->arity < -1;
    EXPECT_EQ(row->handler == nullptr, needs_subcommand);
    EXPECT_FALSE(row->since.empty() || row->summary.empty());
    for (const KeySpec& keys : row->key_specs()) {
      if (keys.opaque || keys.keyword != nullptr) continue;
      // A run that goes on to the last argument may be empty, as PFMERGE's sources are.
      const bool may_be_empty = keys.counted || keys.last == -1;
      EXPECT_LT(may_be_empty ? keys.first - 1 : keys.first, std::abs(row->arity));
      EXPECT_LT(keys.last, std::abs(row->arity));
    }
  }
}

TEST(CommandTableTest, EveryRowAgreesWithTheListOfRedisCommands) {
  const char* const shared = std::getenv("SPILLWAY_SHARED");
  if (shared == nullptr) GTEST_SKIP() << "SPILLWAY_SHARED is not set";
  std::set<std::string> listed;
  std::ifstream list(std::string(shared) + "/commands.tsv");
  for (std::string line; std::getline(list, line);) listed.insert(line);
  for (const CommandSpec* row : all_commands()) {
    if (row->has(Flag::kModule) || row->name == "pinfiles") continue;
    const std::string line = fmt::format("{}\t{}\t{}\t{}", row->name,
                                         command_named(row->name)->group, row->since, row->arity);
    EXPECT_TRUE(listed.contains(line)) << line;
  }
}

TEST(CommandTableTest, KeysAreFoundWhereverTheyLie) {
  EXPECT_EQ(key_indexes({"PING"}), Indexes{});
  EXPECT_EQ(key_indexes({"SET", "a", "1", "NX"}), Indexes{1});
  EXPECT_EQ(key_indexes({"OBJECT", "FREQ", "a"}), Indexes{2});
  EXPECT_EQ(key_indexes({"COPY", "a", "b", "REPLACE"}), (Indexes{1, 2}));
  EXPECT_EQ(key_indexes({"MSET", "a", "1", "b", "2"}), (Indexes{1, 3}));
  EXPECT_EQ(key_indexes({"MSETEX", "2", "a", "1", "b", "2", "EX", "5"}), (Indexes{2, 4}));
}

TEST(CommandTableTest, WrongCountOfKeysNamesNone) {
  for (const char* count : {"2", "0", "-1", "many", "9223372036854775807"}) {
    EXPECT_EQ(key_indexes({"MSETEX", count, "a", "1"}), Indexes{}) << count;
  }
}

TEST(CommandTableTest, OnlyUnconditionalWritesSkipTheFetch) {
  EXPECT_EQ(preparation({"SET", "a", "1"}), Preparation::kNothing);
  EXPECT_EQ(preparation({"SET", "a", "1", "px", "5"}), Preparation::kNothing);
  EXPECT_EQ(preparation({"SETEX", "a", "5", "1"}), Preparation::kNothing);
  EXPECT_EQ(preparation({"MSET", "a", "1"}), Preparation::kNothing);
  EXPECT_EQ(preparation({"MSETEX", "1", "a", "1", "EX", "5"}), Preparation::kNothing);
  EXPECT_EQ(preparation({"SET", "a", "1", "KEEPTTL"}), Preparation::kKeys);
  EXPECT_EQ(preparation({"SET", "a", "1", "IFEQ", "0"}), Preparation::kKeys);
  EXPECT_EQ(preparation({"SET", "a", "1", "EX", "5", "NX"}), Preparation::kKeys);
  EXPECT_EQ(preparation({"MSETEX", "1", "a", "1", "XX"}), Preparation::kKeys);
}

TEST(CommandTableTest, InfoSettlesCountsOnlyIfItShowsThem) {
  EXPECT_EQ(preparation({"INFO"}), Preparation::kKeyCounts);
  EXPECT_EQ(preparation({"INFO", "memory", "KEYSPACE"}), Preparation::kKeyCounts);
  EXPECT_EQ(preparation({"INFO", "memory"}), Preparation::kNothing);
}

TEST(CommandTableTest, RefusalsAreWordedAsInRedis) {
  EXPECT_EQ(refusal({""}), "ERR unknown command ''");
  EXPECT_EQ(refusal({"object|freq", "a", "b"}),
            "ERR unknown command 'object|freq', with args beginning with: 'a' 'b' ");
  EXPECT_EQ(refusal({"GET"}), "ERR wrong number of arguments for 'get' command");
  EXPECT_EQ(refusal({"OBJECT"}), "ERR wrong number of arguments for 'object' command");
  EXPECT_EQ(refusal({"OBJECT", "FREQ"}), "ERR wrong number of arguments for 'object|freq' command");
  EXPECT_EQ(refusal({"object", "Size"}), "ERR unknown subcommand 'Size'. Try OBJECT HELP.");
}

TEST(CommandTableTest, RefusalRepeatsOnlyTheStartOfALongRequest) {
  const std::string word(1000, 'x');
  const std::string start(128, 'x');
  EXPECT_EQ(refusal({word, word, word}),
            "ERR unknown command '" + start + "', with args beginning with: '" + start + "' ");
}

}  // namespace
}  // namespace spillway
