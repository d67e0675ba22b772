#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "config/load_settings.h"
#include "keyspace/key_body.h"
#include "keyspace/unit.h"
#include "loader/load_rdb.h"
#include "storage/rdb/module_items.h"
#include "storage/store/cursors.h"
#include "support/temp_directory.h"
#include "values/zset/sorted_set.h"

namespace spillway {
namespace {

using rdb::TypeByte;
using testing::ElementsAre;
using testing::HasSubstr;

class LoaderTest : public testing::Test {
 protected:
  LoaderTest() { databases_.set_resident_limit(4 * kMiB); }

  void put_string(std::string_view name, Expiry expiry = std::nullopt) {
    out_.begin_key(TypeByte::kString, name, expiry);
    out_.put_string("value");
  }
  loader::Loaded load(const loader::LoadOptions& options = {}) {
    out_.finish();
    RdbReader reader(bytes_, "test.rdb");
    return loader::load_rdb(reader, databases_, settings_, options);
  }
  std::string refusal() {
    try {
      load();
    } catch (const RdbError& error) {
      return error.what();
    }
    return "accepted";
  }
  Key find(std::uint32_t database, std::string_view name) {
    return unit_.find(database, name, Lookup::kPeek);
  }

  TempDirectory directory_;
  Settings settings_ = default_settings();
  Store store_{posix_file_system(), directory_.path(), kMiB};
  Databases databases_{store_, {}, settings_};
  Unit unit_{databases_, nullptr, {}};
  std::string bytes_;
  RdbWriter out_{[this](std::string_view piece) { bytes_ += piece; }, rdb::kCommonVersion};
};

TEST_F(LoaderTest, TellsWhatItLoadedAndLeftOut) {
  out_.put_aux("repl-offset", "77");
  out_.put_library("source");
  out_.select_database(2, 0, 0);
  put_string("old", from_unix_ms(999));
  put_string("new", from_unix_ms(1000));
  out_.begin_key(TypeByte::kSet, "empty", {});
  out_.put_length(0);
  rdb::ModuleWriter(out_, "foreign", {}, {"vectorset", 1}).finish();
  std::vector<std::string> skipped;
  const loader::Loaded loaded =
      load({.database_offset = 16,
            .drop_expired_before = from_unix_ms(1000),
            .on_skip = [&](const RdbRecord& record) { skipped.emplace_back(record.name); }});
  EXPECT_EQ(loaded.aux.at("repl-offset"), "77");
  EXPECT_THAT(loaded.libraries, ElementsAre("source"));
  EXPECT_THAT((std::vector{loaded.keys, loaded.expired_keys, loaded.empty_keys, loaded.skipped}),
              testing::Each(1U));
  EXPECT_THAT(skipped, ElementsAre("foreign"));
  EXPECT_EQ(find(18, "new").expiry(), from_unix_ms(1000));
  EXPECT_FALSE(find(2, "new").exists());
}

TEST_F(LoaderTest, ValueThatCannotBeHeldIsNamed) {
  rdb::ModuleWriter(out_, "doc", {}, {"ReJSON-RL", 3}).finish();
  EXPECT_THAT(
      refusal(),
      HasSubstr("test.rdb, offset 9: the key \"doc\" in database 0 has the type ReJSON-RL"));
}

TEST_F(LoaderTest, KeyThatComesTwiceIsRefused) {
  put_string("a");
  put_string("a");
  EXPECT_THAT(refusal(), HasSubstr("offset 18: the key \"a\" in database 0 comes twice"));
}

TEST_F(LoaderTest, KeyThatComesAgainMuchLaterAsAnotherTypeIsRefused) {
  put_string("a", from_unix_ms(5));
  for (int index = 0; index < 20'000; ++index) put_string(std::to_string(index));
  out_.begin_key(TypeByte::kSet, "a", from_unix_ms(5));
  out_.put_length(1);
  out_.put_string("member");
  EXPECT_THAT(refusal(), HasSubstr("the key \"a\" in database 0 comes twice"));
}

TEST_F(LoaderTest, KeysBeyondMemoryReachTheStoreWithTheirCountsAndExpiries) {
  constexpr int kKeys = 60'000;
  for (int index = 0; index < kKeys; ++index) {
    if (index % 10'000 == 0) out_.select_database(index % 20'000 == 0 ? 5 : 1, 0, 0);
    put_string("{tag}" + std::to_string(index),
               index % 2 == 0 ? Expiry(from_unix_ms(kKeys - index)) : std::nullopt);
  }
  load();
  EXPECT_EQ(databases_.hot().keys, 0U);
  for (const std::uint32_t database : {1U, 5U}) {
    const Keyspace& keyspace = databases_.at(database);
    EXPECT_EQ(keyspace.cold(), (KeyCounts{kKeys / 2, kKeys / 4}));
    KeyCounts stored;
    const Snapshot snapshot(store_);
    for (HeadCursor heads(snapshot, keyspace.id(), {}, Walk::kLong); heads.valid(); heads.next()) {
      ++stored.keys;
    }
    for (ExpiryCursor due(snapshot, keyspace.id(), UnixMillis::min(), {}); due.valid();
         due.next()) {
      ASSERT_EQ(due.record().name, "{tag}" + std::to_string(kKeys - to_unix_ms(due.record().due)));
      ++stored.expiring;
    }
    EXPECT_EQ(stored, keyspace.cold());
  }
  EXPECT_EQ(find(5, "{tag}40000").expiry(), from_unix_ms(20'000));
  EXPECT_FALSE(find(1, "{tag}40000").exists());
}

TEST_F(LoaderTest, DatabaseBeyondTheSettingIsRefused) {
  out_.select_database(16, 1, 0);
  put_string("a");
  EXPECT_THAT(refusal(), HasSubstr("needs a higher `databases` setting than 16"));
}

TEST_F(LoaderTest, ValueLargerThanMemoryIsLoadedWithinIt) {
  constexpr std::uint64_t kMembers = 20'000;
  const auto member = [](std::uint64_t index) {
    return std::string(300, 'm') + std::to_string(index);
  };
  out_.begin_key(TypeByte::kZset, "large", {});
  out_.put_length(kMembers);
  for (std::uint64_t index = 0; index < kMembers; ++index) {
    out_.put_string(member(index));
    out_.put_little_endian(-static_cast<double>(index));
  }
  load();
  EXPECT_LT(databases_.ledger().resident_bytes, 8 * kMiB);
  KeyBody body(find(0, "large"), ValueType::kZset);
  const SortedSet set(body);
  EXPECT_EQ(set.size(), kMembers);
  EXPECT_EQ(set.rank(set.find(member(7))), kMembers - 8);
}

}  // namespace
}  // namespace spillway
