#pragma once

#include <cstdint>
#include <random>

namespace spillway {

inline std::uint64_t random_seed() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

// Random numbers at two multiplications each, for sampling on the way of a request. Not secret.
class FastRandom {
 public:
  explicit FastRandom(std::uint64_t seed = random_seed()) : engine_(seed) {}

  // From 0 to `bound` - 1. It draws on the engine's high bits, which are its good ones.
  std::uint64_t below(std::uint64_t bound) {
    __extension__ using Wide = unsigned __int128;
    return static_cast<std::uint64_t>(Wide{engine_()} * bound >> 64);
  }

 private:
  std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1442695040888963407U, 0>
      engine_;
};

}  // namespace spillway
