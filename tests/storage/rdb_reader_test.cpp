#include "storage/rdb/rdb_reader.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "spillway/fast_random.h"
#include "storage/rdb/module_items.h"
#include "support/server_process.h"
#include "support/socket_client.h"

namespace spillway {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

// Writes down names, elements and strings.
struct Transcript final : rdb::ValueVisitor {
  void begin_string(std::uint64_t /*size*/) override { parts.emplace_back(); }
  void string_piece(std::string_view piece) override {
    parts.back() += piece;
    longest_piece = std::max(longest_piece, piece.size());
  }
  void element(std::string_view bytes) override { parts.emplace_back(bytes); }

  void read(RdbReader& reader) {
    while (const RdbRecord* record = reader.next()) {
      if (record->kind == RdbRecord::Kind::kKey) reader.read_value(*this);
    }
  }

  std::vector<std::string> parts;
  std::size_t longest_piece = 0;
};

std::string saved_by_redis(const std::vector<std::string>& commands) {
  const TempDirectory directory;
  const ServerProcess redis(redis_command(directory.path()));
  SocketClient client(redis.port());
  for (const std::string& command : commands) client.run(command);
  client.run("SAVE");
  return read_file(directory / "dump.rdb");
}

std::string sample() {
  const std::string long_text(80, 'x');
  return saved_by_redis({"SET a 1 EX 1000", "SET b " + long_text, "RPUSH c 1 -5000 70000 text",
                         "SADD d 1 2", "SADD e x y", "HSET f a 1", "HSET g a " + long_text,
                         "ZADD h 1.5 a", "ZADD i 1 " + long_text, "XADD j 1-1 a b",
                         "XADD j 2-1 c d", "XGROUP CREATE j g 0",
                         "XREADGROUP GROUP g ann STREAMS j >"});
}

// The error's text, if skipping and reading agree that there is one.
std::string fault_in(std::string_view bytes) {
  std::vector<std::string> faults;
  for (const bool skips : {true, false}) {
    try {
      RdbReader reader(bytes, "sample");
      while (skips && reader.next() != nullptr) {
      }
      Transcript().read(reader);
    } catch (const RdbError& error) {
      EXPECT_LE(error.offset(), bytes.size());
      faults.emplace_back(error.what());
    }
  }
  EXPECT_NE(faults.size(), 1U);
  return faults.empty() ? "" : faults.front();
}

// A file without a checksum.
std::string file_of(const std::string& records) {
  return "REDIS0010" + records + "\xff" + std::string(8, '\0');
}

TEST(RdbReaderTest, EveryTruncationIsAnErrorWithAnOffset) {
  const std::string whole = sample();
  EXPECT_EQ(fault_in(whole), "");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(fault_in(whole.substr(0, size)), HasSubstr("sample, offset ")) << size;
  }
}

TEST(RdbReaderTest, EveryFlippedBitIsAnError) {
  const std::string whole = sample();
  // A version before 5 has no checksum.
  for (std::size_t bit = 9 * 8; bit < 8 * whole.size(); ++bit) {
    std::string damaged = whole;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ 1 << bit % 8);
    EXPECT_NE(fault_in(damaged), "") << bit;
  }
}

TEST(RdbReaderTest, DeclaredLengthsAllocateNothing) {
  const std::string huge = "\x81\x00\xff\xff\xff\xff\xff\xff\xff"s;
  EXPECT_THAT(fault_in(file_of("\x00"s + huge)), HasSubstr("cut short"));
  EXPECT_THAT(fault_in(file_of("\x00\x01k\xc3\x02"s + huge + "ab")), HasSubstr("compressed"));
  EXPECT_NE(fault_in(file_of("\x01\x01k"s + huge)), "");
}

TEST(RdbReaderTest, UnknownVersionsAndTypesAreNamed) {
  EXPECT_THAT(fault_in("REDIS0015"), HasSubstr("\"REDIS0015\" is unknown"));
  EXPECT_THAT(fault_in("REDIS0080"), HasSubstr("is unknown"));
  EXPECT_THAT(fault_in("*1\r\n$4\r\nPING"), HasSubstr("not an RDB"));
  EXPECT_THAT(fault_in(file_of("\x1d")), HasSubstr("offset 9: the type or opcode 29"));
}

TEST(RdbReaderTest, BothBackLengthsAreRead) {
  const std::string text(16378, 't');
  for (const std::string& back_length : {"\x7f\xff"s, "\x00\xff\xff"s}) {
    std::string listpack;
    append_little_endian(listpack, static_cast<std::uint32_t>(16390 + back_length.size()));
    listpack.append("\x01\x00\xf0\xfa\x3f\x00\x00"s).append(text).append(back_length) += '\xff';
    std::string record = "\x14\x01k\x80";
    append_big_endian(record, listpack.size(), 4);
    const std::string file = file_of(record + listpack);
    RdbReader reader(file, "sample");
    Transcript transcript;
    transcript.read(reader);
    EXPECT_THAT(transcript.parts, ElementsAre(text));
  }
}

TEST(RdbReaderTest, LongCompressedStringComesInPiecesFromTheMiddleOfAFile) {
  FastRandom random(1);
  std::string text;
  while (text.size() < 5 * kMiB) text.append(random.below(40) + 1, "abcdefgh"[random.below(8)]);
  const std::string rdb = saved_by_redis({"SET a " + text});
  ASSERT_LT(rdb.size(), text.size() / 2);
  const TempDirectory directory;
  write_file(directory / "file", "before" + rdb + "after");
  const std::unique_ptr<File> file = posix_file_system().open(directory / "file", OpenMode::kRead);
  RdbReader reader(*file, "file", 6);
  Transcript transcript;
  transcript.read(reader);
  EXPECT_TRUE(transcript.parts == std::vector{text});
  EXPECT_LT(transcript.longest_piece, 2 * kMiB);
  EXPECT_TRUE(reader.had_checksum());
  EXPECT_EQ(reader.offset(), 6 + rdb.size());
}

TEST(RdbReaderTest, ModuleItemsReadBackAsWritten) {
  std::string bytes;
  RdbWriter out = RdbWriter::for_payload([&](std::string_view piece) { bytes += piece; });
  rdb::ModuleWriter items(out, "", {}, {"MBbloom--", 4});
  items.put_signed(-2);
  items.put_double(0.25);
  items.put_string("12");
  items.put_float(1);
  items.finish();
  out.finish();

  struct Visitor final : rdb::ValueVisitor {
    void module_value(rdb::ModuleReader& value) override {
      parts = {std::to_string(value.version()), std::to_string(value.read_signed()),
               std::to_string(value.read_double()), std::string(value.read_string())};
    }
    std::vector<std::string> parts;
  } visitor;
  RdbReader reader(rdb::open_payload(bytes).value());
  EXPECT_EQ(reader.next()->type, ValueType::kBloom);
  reader.read_value(visitor);
  EXPECT_THAT(visitor.parts, ElementsAre("4", "-2", "0.250000", "12"));
  EXPECT_EQ(reader.next(), nullptr);
}

TEST(RdbReaderTest, LibrariesGoThroughAPayload) {
  const std::vector<std::string> sources = {"first", "second"};
  std::string bytes = rdb::dump_libraries(sources);
  EXPECT_EQ(rdb::read_libraries(rdb::open_payload(bytes).value()), sources);
  bytes[2] = '?';
  EXPECT_FALSE(rdb::open_payload(bytes));
}

}  // namespace
}  // namespace spillway
