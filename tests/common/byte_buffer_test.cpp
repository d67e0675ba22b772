#include "spillway/byte_buffer.h"

#include <gtest/gtest.h>

#include <cstddef>
#include <random>
#include <span>
#include <string>
#include <utility>

namespace spillway {
namespace {

TEST(ByteBufferTest, RandomOperationsAgreeWithAString) {
  for (unsigned seed = 1; seed <= 50; ++seed) {
    std::mt19937 random(seed);
    ByteBuffer buffer;
    std::string model;
    for (int step = 0; step < 200; ++step) {
      std::string bytes(random() % 700, '\0');
      for (char& c : bytes) c = static_cast<char>(random());
      const std::size_t offset = random() % (model.size() + 1);
      switch (random() % 5) {
        case 0:
          buffer.append(bytes);
          model += bytes;
          break;
        case 1: {
          const std::span<char> room = buffer.room(bytes.size() + 100);
          ASSERT_GE(room.size(), bytes.size() + 100);
          buffer.extend(bytes.copy(room.data(), bytes.size()));
          model += bytes;
          break;
        }
        case 2:
          buffer.insert(offset, bytes);
          model.insert(offset, bytes);
          break;
        case 3:
          buffer.consume(offset);
          model.erase(0, offset);
          break;
        default:
          buffer.truncate(offset);
          model.resize(offset);
      }
      ASSERT_EQ(buffer.view(), model) << "seed " << seed << ", step " << step;
    }
  }
}

TEST(ByteBufferTest, AQueueThatNeverEmptiesStaysSmall) {
  ByteBuffer buffer;
  const std::string chunk(kKiB, 'x');
  buffer.append(chunk);
  for (int round = 0; round < 10'000; ++round) {
    buffer.append(chunk);
    buffer.consume(chunk.size());
  }
  EXPECT_LE(buffer.capacity(), 4 * kKiB);
}

TEST(ByteBufferTest, AMoveHandsOverTheBlock) {
  ByteBuffer source;
  source.append("kept");
  const char* block = source.data();
  ByteBuffer target;
  target.append("dropped");
  target = std::move(source);
  EXPECT_EQ(target.view(), "kept");
  EXPECT_EQ(target.data(), block);
}

}  // namespace
}  // namespace spillway
