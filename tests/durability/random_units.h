#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "spillway/fast_random.h"

namespace spillway {

using Words = std::vector<std::string>;

// A command, a script or a transaction.
struct RandomUnit {
  std::size_t database = 0;
  std::vector<Words> commands;
  // Those that it names, in order.
  Words keys;
  // It may change others too.
  bool sweeping = false;
};

// Deals units of every type from a shuffled deck. Their replies and effects follow from the data
// and the time alone. Each lifetime is an odd number of milliseconds.
class RandomUnits {
 public:
  explicit RandomUnits(std::uint64_t seed) : random_(seed) {}

  RandomUnit next();

 private:
  void add_card(RandomUnit& unit);
  std::string fill(const std::string& word, RandomUnit& unit);
  std::string text(std::size_t bytes);

  FastRandom random_;
  std::vector<std::string_view> deck_;
  // Of the last key.
  std::string type_;
};

}  // namespace spillway
