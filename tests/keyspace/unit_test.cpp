#include "keyspace/unit.h"

#include <gtest/gtest.h>

#include "config/load_settings.h"
#include "support/temp_directory.h"

namespace spillway {
namespace {

// An entry keeps only the low 16 bits of its commit.
TEST(UnitTest, ReadDependsOnNoCommitBeforeItsKeysAndNoneAfterTheOpenOne) {
  const TempDirectory directory;
  Store store(posix_file_system(), directory.path(), kMiB);
  Databases databases(store, {}, default_settings());
  CommitBuilder log;
  for (const CommitNumber written : {1U, 65'535U, 65'536U, 1'000'000U}) {
    databases.ledger().open_commit = written;
    Unit(databases, &log, {}).overwrite(0, "key", {.bytes = "value"});
    for (const CommitNumber age : {0U, 1U, 65'535U, 65'536U, 65'537U, 200'000U}) {
      databases.ledger().open_commit = written + age;
      Unit reader(databases, &log, {});
      reader.find(0, "key", Lookup::kRead);
      EXPECT_GE(reader.depends_on(), written);
      EXPECT_LE(reader.depends_on(), age < 65'536 ? written : written + age);
    }
  }
}

}  // namespace
}  // namespace spillway
