#include <gtest/gtest.h>

#include <string>

#include "spillway/byte_buffer.h"
#include "spillway/fast_random.h"
#include "storage/file/file_system.h"
#include "support/temp_directory.h"

namespace spillway {
namespace {

TEST(PosixFileTest, DurableAppendsMixWithPlainWritesAtAnyOffset) {
  const TempDirectory directory;
  const std::unique_ptr<File> file =
      posix_file_system().open(directory / "log", OpenMode::kReplace);
  file->allocate(0, 8 * kMiB);
  FastRandom random(1);
  std::string expected;
  for (int step = 0; step < 200; ++step) {
    const std::size_t to_block_end = 4 * kKiB - expected.size() % (4 * kKiB);
    const std::size_t sizes[] = {1 + random.below(100), 1 + random.below(20'000), to_block_end};
    const std::string bytes(step == 100 ? 2 * kMiB : sizes[random.below(3)],
                            static_cast<char>('a' + step % 26));
    if (random.below(4) == 0) {
      file->write(expected.size(), bytes);
      file->sync();
    } else {
      file->append_durably(expected.size(), bytes, random.below(2) * 64 * kKiB);
    }
    expected += bytes;
  }
  expected.resize(8 * kMiB);
  EXPECT_TRUE(read_file(directory / "log") == expected);
}

TEST(PosixFileTest, ReadThatDoesNotWaitGivesAllOfTheBytesOrSaysNo) {
  const TempDirectory directory;
  write_file(directory / "table", "0123456789");
  const std::unique_ptr<File> file = posix_file_system().open(directory / "table", OpenMode::kRead);
  std::string bytes = "3456";
  EXPECT_FALSE(file->read_if_cached(8, bytes));
  // Not every file system can tell.
  if (file->read_if_cached(3, bytes)) {
    EXPECT_EQ(bytes, "3456");
  }
}

}  // namespace
}  // namespace spillway
