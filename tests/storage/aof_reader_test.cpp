#include "storage/aof/aof_reader.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "storage/aof/incr_writer.h"
#include "support/reply.h"
#include "support/temp_directory.h"

namespace spillway {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string resp(std::string_view line) { return encode_request(words_of(line)); }

struct Recorder : AofVisitor {
  std::uint64_t rdb(const AofFile& /*file*/) override {
    seen.emplace_back("rdb");
    return std::string_view("REDIS0010").size();
  }
  void time(UnixMillis time) override { seen.push_back(fmt::format("@{}", to_unix_ms(time))); }
  void command(const AofCommand& command) override {
    seen.push_back(
        absl::StrJoin(std::vector<std::string>(command.words.begin(), command.words.end()), " "));
  }

  std::vector<std::string> seen;
};

class AofReaderTest : public testing::Test {
 protected:
  AofEnd read(const std::string& path) {
    recorder_.seen.clear();
    return read_aof(files_, locate_aof(files_, path), recorder_);
  }
  AofEnd read_text(const std::string& text) {
    write_file(single_, text);
    return read(single_);
  }
  AofFault fault_of(const std::string& path) {
    try {
      read(path);
    } catch (const AofDamage& damage) {
      return damage.fault;
    }
    ADD_FAILURE() << "no damage was found";
    return {};
  }

  // Commits 1 and 2, at 1000 and 2000 ms.
  void write_commits(bool closed) {
    IncrWriter writer(files_.open(single_, OpenMode::kReplace), {.lineage = 7, .sequence = 1}, 0);
    for (const int number : {1, 2}) {
      ByteBuffer payload;
      payload.append(resp("incr n" + std::to_string(number)));
      writer.append_durably(static_cast<CommitNumber>(number), from_unix_ms(1000 * number),
                            payload);
    }
    if (closed) writer.finish(from_unix_ms(3000));
  }

  FileSystem& files_ = posix_file_system();
  TempDirectory directory_;
  const std::string single_ = directory_ / "appendonly.aof";
  Recorder recorder_;
};

TEST_F(AofReaderTest, CommandsFollowAnRdbAndTimesWaitForTheEndOfATransaction) {
  const AofEnd end = read_text("REDIS0010#TS:1\r\n" + resp("multi") + "#TS:2\r\n" + resp("incr a") +
                               resp("EXEC") + "# a note\r\n" + resp("incr b"));
  EXPECT_THAT(recorder_.seen,
              ElementsAre("rdb", "@1000", "multi", "incr a", "EXEC", "@2000", "incr b"));
  EXPECT_FALSE(end.torn);
  EXPECT_FALSE(end.position);
}

TEST_F(AofReaderTest, EveryCutOfATransactionDropsAllOfIt) {
  const std::string whole = resp("incr a");
  const std::string transaction = resp("MULTI") + resp("incr b") + "#TS:1\r\n" + resp("EXEC");
  for (std::size_t kept = 1; kept < transaction.size(); ++kept) {
    const AofEnd end = read_text(whole + transaction.substr(0, kept));
    EXPECT_THAT(recorder_.seen, ElementsAre("incr a")) << kept;
    ASSERT_TRUE(end.torn) << kept;
    EXPECT_EQ(end.torn->offset, whole.size());
  }
}

TEST_F(AofReaderTest, CommandsLargerThanTheWindowComeWhole) {
  const std::string value(5 * kMiB, 'v');
  std::vector<std::string> many(600'000, "word");
  read_text(resp("multi") + encode_request({"set", "k", value}) + encode_request(many) +
            resp("exec"));
  ASSERT_EQ(recorder_.seen.size(), 4);
  EXPECT_TRUE(recorder_.seen[1] == "set k " + value);
  EXPECT_EQ(recorder_.seen[2].size(), 5 * many.size() - 1);
}

TEST_F(AofReaderTest, WhatIsNoCommandIsDamageAtItsOffset) {
  const std::string whole = resp("incr a");
  for (const std::string& bad :
       {std::string(1, '\0'), std::string("PING\r\n"), std::string("*0\r\n"),
        std::string("*1\r\n$01\r\na\r\n"), std::string("*1\r\n$-1\r\n"),
        std::string("*1\r\n$1\r\nab\r\n"), std::string("*1\r\n$9999999999999999999999\r\n"),
        resp("multi") + "x"}) {
    write_file(single_, std::string(whole).append(bad).append(whole));
    EXPECT_EQ(fault_of(single_).offset, whole.size()) << bad;
  }
}

TEST_F(AofReaderTest, OnlyTheLastFileMayBeTorn) {
  write_file(directory_ / "a.manifest", "file one seq 1 type i\nfile two seq 2 type i\n");
  write_file(directory_ / "one", resp("incr a") + "*2");
  EXPECT_THAT([&] { read(directory_.path()); },
              ThrowsMessage<StorageError>(HasSubstr("two is missing")));
  write_file(directory_ / "two", resp("incr b"));
  const AofFault fault = fault_of(directory_.path());
  EXPECT_EQ(fault.path, directory_ / "one");
  EXPECT_FALSE(fault.in_last_file);
}

TEST_F(AofReaderTest, CommitsComeWithTheirTimesAndPaddingIsNoFault) {
  write_commits(/*closed=*/false);
  const AofEnd end = read(single_);
  EXPECT_THAT(recorder_.seen, ElementsAre("@1000", "incr n1", "@2000", "incr n2"));
  EXPECT_FALSE(end.torn);
  EXPECT_EQ(end.position.value().commit, 2);
}

TEST_F(AofReaderTest, WhatRedisAddedFollowsTheCommits) {
  write_commits(/*closed=*/true);
  const AofEnd end = read_text(read_file(single_) + resp("SELECT 0") + resp("incr theirs"));
  EXPECT_EQ(recorder_.seen.back(), "incr theirs");
  EXPECT_FALSE(end.position);
}

TEST_F(AofReaderTest, ChangedCommitOrHeaderIsDamage) {
  write_commits(/*closed=*/true);
  const std::string sound = read_file(single_);
  for (const auto& [place, offset] :
       {std::pair{sound.find("n1"), sound.find('*')}, {sound.find(" 7 ") + 1, 0}}) {
    write_file(single_, std::string(sound).replace(place, 1, "8"));
    EXPECT_EQ(fault_of(single_).offset, offset);
  }
}

}  // namespace
}  // namespace spillway
