#include "storage/store/store.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "spillway/byte_buffer.h"
#include "storage/store/checkpoint_writer.h"
#include "storage/store/compaction.h"
#include "storage/store/cursors.h"
#include "support/temp_directory.h"
#include "support/watched_file_system.h"

namespace spillway {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr KeyspaceId kKeyspace = 1;

// These sort by their first letter.
PlacedName placed(std::string_view name) { return {static_cast<Position>(name.front()), name}; }

std::string describe(std::string_view name, const Head& head) {
  return std::string(name) + " " + std::string(type_name(head.type)) + " " +
         std::string(head.bytes);
}

std::vector<std::string> walk(const Snapshot& snapshot, KeyspaceId keyspace = kKeyspace,
                              const PlacedName& from = {}) {
  std::vector<std::string> heads;
  for (HeadCursor cursor(snapshot, keyspace, from, Walk::kShort); cursor.valid(); cursor.next()) {
    heads.push_back(describe(cursor.key().name, cursor.head()));
  }
  return heads;
}

class StoreTest : public testing::Test {
 protected:
  StoreTest() { reopen(); }

  void reopen() {
    store_.reset();
    store_.emplace(files_, directory_.path(), 8 * kMiB);
  }

  void checkpoint(absl::FunctionRef<void(CheckpointWriter&)> fill) {
    CheckpointWriter writer(*store_);
    fill(writer);
    ++state_.log_position.commit;
    writer.commit(state_);
  }
  void put(std::string_view name, const Head& head) {
    checkpoint([&](CheckpointWriter& writer) { writer.put_head(kKeyspace, placed(name), head); });
  }
  static void put_megabytes(CheckpointWriter& writer, KeyspaceId keyspace, Position megabytes) {
    const std::string value(kKiB, 'v');
    for (Position position = 0; position < megabytes * kKiB; ++position) {
      writer.put_head(keyspace, {position, "key"}, {.bytes = value});
    }
  }

  std::vector<std::string> read(std::string_view name, ValueType expected = ValueType::kString) {
    std::vector<std::string> heads;
    const PlacedName key = placed(name);
    const HeadQuery query{kKeyspace, key, expected};
    store_->read_heads(
        {&query, 1}, [&](std::size_t, const Head& head) { heads.push_back(describe(name, head)); });
    return heads;
  }
  std::vector<std::string> heads(KeyspaceId keyspace = kKeyspace) {
    return walk(Snapshot(*store_), keyspace);
  }
  std::vector<std::string> expiries(KeyspaceId keyspace, UnixMillis from = UnixMillis::min(),
                                    std::string_view from_name = "") {
    std::vector<std::string> records;
    for (ExpiryCursor cursor(Snapshot(*store_), keyspace, from, from_name); cursor.valid();
         cursor.next()) {
      const ExpiryRecord record = cursor.record();
      records.push_back(describe(record.name, {.type = record.type}) +
                        std::to_string(to_unix_ms(record.due)));
    }
    return records;
  }
  // With the store closed, so that no deletion is still under way.
  std::uint64_t bytes_on_disk() {
    store_.reset();
    std::uint64_t bytes = 0;
    for (const auto& file : std::filesystem::directory_iterator(directory_ / Store::kName)) {
      bytes += file.file_size();
    }
    reopen();
    return bytes;
  }

  TempDirectory directory_;
  WatchedFileSystem files_;
  std::optional<Store> store_;
  StoreState state_;
};

TEST_F(StoreTest, MergingRunsLeavesOneWithTheNewestHeads) {
  checkpoint([](CheckpointWriter& writer) { put_megabytes(writer, kKeyspace + 1, 1); });
  for (const char* value : {"1", "2", "3"}) put("a", {.bytes = value});
  EXPECT_EQ(store_->usage().sorted_runs, 4U);
  merge_runs(*store_);
  put("b", {.bytes = "4"});
  reopen();
  EXPECT_THAT(heads(), ElementsAre("a string 3", "b string 4"));
  EXPECT_EQ(store_->usage().sorted_runs, 2U);
}

TEST_F(StoreTest, SmallFilesThatNeverOverlapDoNotPileUp) {
  for (std::int64_t due = 1; due <= 100; ++due) {
    checkpoint([&](CheckpointWriter& writer) {
      writer.put_expiry(kKeyspace, {.due = from_unix_ms(due), .name = "key"});
    });
    reclaim_space(*store_, state_);
  }
  reopen();
  EXPECT_LT(files_.list(directory_ / Store::kName).size(), 70U);
  EXPECT_EQ(expiries(kKeyspace).size(), 100U);
}

TEST_F(StoreTest, HasNoStateBeforeTheFirstCheckpoint) {
  EXPECT_FALSE(store_->read_state());
  EXPECT_THAT(heads(), IsEmpty());
  EXPECT_THAT(read("a"), IsEmpty());
}

TEST_F(StoreTest, HeadAndStateSurviveReopening) {
  state_ = {.lineage = UINT64_MAX,
            .position_seed = 5,
            .log_position = {6, 7, 7},
            .next_keyspace = 9,
            .databases = {{.index = 15, .keyspace = kKeyspace, .counts = {3, 2}}}};
  const std::string_view name("a\0\xff", 3);
  put(name, {.spliced = true, .expiry = from_unix_ms(1234), .bytes = name});
  reopen();
  EXPECT_EQ(store_->read_state().value().format(),
            "format 3\nlineage 18446744073709551615\nposition-seed 5\nlog 6 7 8\n"
            "next-keyspace 9\nnext-object 1\ndatabase 15 1 3 2\n");
  const HeadCursor cursor(Snapshot(*store_), kKeyspace, {}, Walk::kLong);
  ASSERT_TRUE(cursor.valid());
  EXPECT_EQ(cursor.key(), placed(name));
  EXPECT_EQ(cursor.head().expiry, from_unix_ms(1234));
  EXPECT_TRUE(cursor.head().spliced);
  EXPECT_EQ(cursor.head().bytes, name);
}

TEST_F(StoreTest, KillAtAnyStepLeavesACheckpointWholeWithItsStateOrAbsent) {
  put("a", {.bytes = "old"});
  const TempDirectory copies;
  int steps = 0;
  const auto copy_as_a_kill_would_leave_it = [&] {
    std::filesystem::copy(directory_.path(), copies / std::to_string(steps++),
                          std::filesystem::copy_options::recursive);
  };
  files_.watch([&](FileOperation operation, const std::string&) {
    if (operation != FileOperation::kRead) copy_as_a_kill_would_leave_it();
  });
  checkpoint([](CheckpointWriter& writer) {
    writer.delete_head(kKeyspace, placed("a"), ValueType::kString);
    writer.put_head(kKeyspace, placed("b"), {.type = ValueType::kHash, .bytes = "new"});
  });
  files_.watch(nullptr);
  copy_as_a_kill_would_leave_it();

  std::set<CommitNumber> seen;
  for (int step = 0; step < steps; ++step) {
    const Store copy(files_, copies / std::to_string(step), kMiB);
    const CommitNumber commit = copy.read_state().value().log_position.commit;
    EXPECT_THAT(walk(Snapshot(copy)), ElementsAre(commit == 1 ? "a string old" : "b hash new"));
    seen.insert(commit);
  }
  EXPECT_THAT(seen, ElementsAre(1, 2));
}

TEST_F(StoreTest, CheckpointThatCannotBeWrittenChangesNothing) {
  put("a", {.bytes = "old"});
  for (const FileOperation failing :
       {FileOperation::kOpen, FileOperation::kWrite, FileOperation::kSync}) {
    files_.watch([failing](FileOperation operation, const std::string& path) {
      if (operation == failing && path.ends_with(".draft")) throw StorageError("disk fault");
    });
    EXPECT_THAT([&] { put("a", {.bytes = "new"}); },
                ThrowsMessage<StorageError>(HasSubstr("disk fault")));
    EXPECT_THAT(heads(), ElementsAre("a string old"));
    EXPECT_EQ(store_->read_state().value().log_position.commit, 1);
  }
  files_.watch(nullptr);
  put("a", {.bytes = "new"});
  EXPECT_THAT(heads(), ElementsAre("a string new"));
}

TEST_F(StoreTest, DraftThatCouldNotBeDeletedIsNotOverwritten) {
  files_.watch([](FileOperation operation, const std::string&) {
    if (operation == FileOperation::kRemove) throw StorageError("disk fault");
  });
  put("a", {.bytes = "first"});
  files_.watch(nullptr);
  put("b", {.bytes = "second"});
  reopen();
  EXPECT_THAT(heads(), ElementsAre("a string first", "b string second"));
}

TEST_F(StoreTest, ReadErrorIsNotTakenForAMissingKey) {
  put("a", {.bytes = "1"});
  reopen();
  files_.watch([](FileOperation operation, const std::string&) {
    if (operation == FileOperation::kRead) throw StorageError("disk fault");
  });
  EXPECT_THAT([&] { read("a"); }, ThrowsMessage<StorageError>(HasSubstr("disk fault")));
  EXPECT_THAT([&] { heads(); }, ThrowsMessage<StorageError>(HasSubstr("disk fault")));
}

TEST_F(StoreTest, ReaderSeesOneHeadWhileANameChangesType) {
  put("a", {.bytes = "v"});
  std::atomic<bool> done = false;
  std::thread reader([&] {
    while (!done) ASSERT_THAT(heads(), testing::SizeIs(1));
  });
  ValueType type = ValueType::kString;
  for (std::size_t turn = 1; turn <= 10 * kTypeCount + 1; ++turn) {
    checkpoint([&](CheckpointWriter& writer) {
      writer.delete_head(kKeyspace, placed("a"), type);
      type = static_cast<ValueType>(turn % kTypeCount);
      writer.put_head(kKeyspace, placed("a"), {.type = type, .bytes = "v"});
    });
  }
  done = true;
  reader.join();
  reopen();
  EXPECT_THAT(read("a", ValueType::kString), ElementsAre("a hash v"));
  EXPECT_THAT(read("a", ValueType::kStream), ElementsAre("a hash v"));
}

TEST_F(StoreTest, BatchReadFindsEachKeyInItsFamily) {
  std::vector<PlacedName> keys;
  std::vector<std::string> stored(100);
  checkpoint([&](CheckpointWriter& writer) {
    for (Position i = 0; i < stored.size(); ++i) {
      keys.push_back({i, "key"});
      if (i % 7 == 0) continue;
      const std::string value = std::to_string(i);
      const Head head{.type = static_cast<ValueType>(i % kTypeCount), .bytes = value};
      writer.put_head(kKeyspace, keys.back(), head);
      stored[i] = describe("key", head);
    }
  });
  std::ranges::reverse(keys);
  std::ranges::reverse(stored);
  std::vector<std::string> found(keys.size());
  std::vector<HeadQuery> queries;
  queries.reserve(keys.size());
  for (const PlacedName& key : keys) queries.push_back({kKeyspace, key, ValueType::kList});
  store_->read_heads(queries,
                     [&](std::size_t i, const Head& head) { found[i] += describe("key", head); });
  EXPECT_EQ(found, stored);
}

TEST_F(StoreTest, CursorMergesTheFamiliesOfOneKeyspace) {
  checkpoint([](CheckpointWriter& writer) {
    writer.put_head(0, placed("z"), {.bytes = "before"});
    writer.put_head(kKeyspace, placed("a"), {.type = ValueType::kZset, .bytes = "1"});
    writer.put_head(kKeyspace, placed("b"), {.bytes = "2"});
    writer.put_head(kKeyspace, placed("b\xff"), {.type = ValueType::kHash, .bytes = "3"});
    writer.put_head(kKeyspace, {kPositionEnd - 1, "A"}, {.bytes = "4"});
    writer.put_head(kKeyspace + 1, {0, ""}, {.type = ValueType::kHash, .bytes = "after"});
  });
  EXPECT_THAT(heads(), ElementsAre("a zset 1", "b string 2", "b\xff hash 3", "A string 4"));
  EXPECT_THAT(walk(Snapshot(*store_), kKeyspace, placed("bb")),
              ElementsAre("b\xff hash 3", "A string 4"));
}

TEST_F(StoreTest, ExpiriesComeSoonestFirst) {
  checkpoint([](CheckpointWriter& writer) {
    writer.put_expiry(kKeyspace, {from_unix_ms(-5), "z", ValueType::kString});
    writer.put_expiry(kKeyspace, {from_unix_ms(255), "a", ValueType::kSet});
    writer.put_expiry(kKeyspace, {from_unix_ms(255), "b", ValueType::kString});
    writer.put_expiry(kKeyspace, {from_unix_ms(256), "a", ValueType::kString});
    writer.put_expiry(kKeyspace + 1, {from_unix_ms(1), "other", ValueType::kString});
  });
  checkpoint(
      [](CheckpointWriter& writer) { writer.delete_expiry(kKeyspace, from_unix_ms(256), "a"); });
  EXPECT_THAT(expiries(kKeyspace), ElementsAre("z string -5", "a set 255", "b string 255"));
  EXPECT_THAT(expiries(kKeyspace, from_unix_ms(255), "b"), ElementsAre("b string 255"));
}

TEST_F(StoreTest, SnapshotOutlastsCheckpointsAndReclaiming) {
  put("a", {.bytes = "old"});
  const Snapshot snapshot(*store_);
  put("a", {.bytes = "new"});
  put("b", {.type = ValueType::kList, .bytes = "new"});
  checkpoint([](CheckpointWriter& writer) { put_megabytes(writer, kKeyspace, 2); });
  checkpoint([](CheckpointWriter& writer) { writer.drop_keyspace(kKeyspace); });
  state_.next_keyspace = kKeyspace + 1;
  reclaim_space(*store_, state_);
  EXPECT_THAT(walk(snapshot), ElementsAre("a string old"));
  EXPECT_THAT(heads(), IsEmpty());
}

TEST_F(StoreTest, DroppingKeyspacesSparesTheirNeighbours) {
  checkpoint([](CheckpointWriter& writer) {
    for (const KeyspaceId keyspace : {1U, 2U, 3U}) {
      writer.put_head(keyspace, placed("a"), {.bytes = "1"});
      writer.put_head(keyspace, placed("b"), {.type = ValueType::kSet, .bytes = "2"});
      writer.put_expiry(keyspace, {from_unix_ms(9), "a", ValueType::kString});
    }
  });
  checkpoint([](CheckpointWriter& writer) {
    writer.put_head(2, placed("c"), {.bytes = "3"});
    writer.drop_keyspace(3);
    writer.drop_keyspace(1);
  });
  reopen();
  for (const KeyspaceId dropped : {1U, 3U}) {
    EXPECT_THAT(heads(dropped), IsEmpty());
    EXPECT_THAT(expiries(dropped), IsEmpty());
  }
  EXPECT_THAT(heads(2), ElementsAre("a string 1", "b set 2", "c string 3"));
  EXPECT_THAT(expiries(2), ElementsAre("a string 9"));
}

TEST_F(StoreTest, DiskSpaceOfADroppedKeyspaceComesBack) {
  state_ = {.next_keyspace = 3, .databases = {{.keyspace = 2}}};
  checkpoint([](CheckpointWriter& writer) {
    put_megabytes(writer, 1, 8);
    put_megabytes(writer, 2, 1);
  });
  checkpoint([](CheckpointWriter& writer) { writer.drop_keyspace(1); });
  reclaim_space(*store_, state_);
  EXPECT_LT(bytes_on_disk(), 2 * kMiB);
  EXPECT_EQ(heads(2).size(), kKiB);
}

TEST_F(StoreTest, DiskSpaceOfDeletedKeysComesBack) {
  state_ = {.next_keyspace = 2, .databases = {{.keyspace = kKeyspace}}};
  checkpoint([](CheckpointWriter& writer) { put_megabytes(writer, kKeyspace, 8); });
  checkpoint([](CheckpointWriter& writer) {
    for (Position position = kKiB; position < 8 * kKiB; ++position) {
      writer.delete_head(kKeyspace, {position, "key"}, ValueType::kString);
    }
  });
  reclaim_space(*store_, state_);
  EXPECT_LT(bytes_on_disk(), 2 * kMiB);
  EXPECT_EQ(heads().size(), kKiB);
}

// The slots are Redis's answers to CLUSTER KEYSLOT.
TEST(PositionTest, StartsWithTheClusterSlot) {
  const std::pair<std::string_view, Position> slots[] = {
      {"", 0},
      {"123456789", 12739},
      {"foo", 12182},
      {"{user1000}.following", 3443},
      {"foo{}{bar}", 8363},
      {"foo{{bar}}zap", 4015},
      {"foo{bar}{zap}", 5061},
      {"}foo{", 8453},
      {"é", 10180},
  };
  for (const auto& [name, slot] : slots) {
    EXPECT_EQ(position_of(name, 1) >> kPositionHashBits, slot) << name;
  }
}

// XXH3 of nothing is 0x2d06800538d394c2. Positions are on disk, so this may never change.
TEST(PositionTest, EndsWithTheTopOfASeededHash) {
  EXPECT_EQ(position_of("", 0), 0x2d06800538d394c2U >> 30);
  EXPECT_NE(position_of("key", 1), position_of("key", 2));
  EXPECT_NE(position_of("{tag}a", 1), position_of("{tag}b", 1));
}

}  // namespace
}  // namespace spillway
