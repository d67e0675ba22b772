#include "storage/rdb/rdb_writer.h"

#include <gmock/gmock.h>

#include <string>

#include "support/server_process.h"
#include "support/socket_client.h"
#include "support/watched_file_system.h"

namespace spillway {
namespace {

using testing::HasSubstr;

constexpr UnixMillis kFarFuture = from_unix_ms(4'000'000'000'123);
// Around each change in how a length is written, and around the writer's buffer.
constexpr std::size_t kSizes[] = {0, 1, 63, 64, 16383, 16384, 512 * kKiB, 512 * kKiB + 1, 3 * kMiB};

class RdbWriterTest : public testing::Test {
 protected:
  void write_each_size() {
    for (const std::uint32_t database : {0U, 100U}) {
      writer_.select_database(database, std::size(kSizes), database == 0 ? 0 : std::size(kSizes));
      for (const std::size_t size : kSizes) {
        writer_.begin_key(rdb::TypeByte::kString, std::string(size, 'k'),
                          database == 0 ? Expiry() : kFarFuture);
        writer_.put_string(std::string(size, '\xff'));
      }
    }
    writer_.finish();
  }
  Exit check() const { return Process({"redis-check-rdb", path_}).wait(); }

  TempDirectory directory_;
  WatchedFileSystem files_;
  const std::string path_ = directory_ / "dump.rdb";
  RdbWriter writer_{files_.open(path_, OpenMode::kReplace)};
};

TEST_F(RdbWriterTest, EmptyFilePassesRedisCheck) {
  writer_.finish();
  EXPECT_EQ(files_.size(path_), RdbWriter::kEmptyFileBytes);
  EXPECT_THAT(check().output, HasSubstr("RDB looks OK"));
}

TEST_F(RdbWriterTest, EverySizePassesRedisCheck) {
  write_each_size();
  const Exit checked = check();
  EXPECT_EQ(checked.code, 0);
  EXPECT_THAT(checked.output, HasSubstr("Checksum OK"));
  EXPECT_THAT(checked.output, HasSubstr("18 keys read"));
  EXPECT_THAT(checked.output, HasSubstr("9 expires"));
}

TEST_F(RdbWriterTest, ChecksumExposesDamage) {
  write_each_size();
  files_.open(path_, OpenMode::kUpdate)->write(5 * kMiB, "?");
  EXPECT_THAT(check().output, HasSubstr("RDB CRC error"));
}

TEST_F(RdbWriterTest, RedisLoadsEverySize) {
  write_each_size();
  const ServerProcess redis(redis_command(directory_.path(), "--databases 101"));
  SocketClient client(redis.port());
  for (const int database : {0, 100}) {
    client.run_words({"SELECT", std::to_string(database)});
    for (const std::size_t size : kSizes) {
      const std::string key(size, 'k');
      EXPECT_EQ(client.run_words({"GET", key}), Reply::bulk(std::string(size, '\xff')));
      EXPECT_EQ(client.run_words({"PEXPIRETIME", key}),
                Reply::integer(database == 0 ? -1 : to_unix_ms(kFarFuture)));
    }
  }
}

TEST_F(RdbWriterTest, FinishEndsWithASync) {
  FileOperation last = FileOperation::kOpen;
  files_.watch([&](FileOperation operation, const std::string&) { last = operation; });
  writer_.finish();
  EXPECT_EQ(last, FileOperation::kSync);
}

}  // namespace
}  // namespace spillway
