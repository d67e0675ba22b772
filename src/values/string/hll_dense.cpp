#include "values/string/hll_dense.h"

#include <algorithm>

#include "spillway/endian.h"

namespace spillway::hll::dense {
namespace {

constexpr unsigned kMask = (1U << kRegisterBits) - 1;

// Two bytes that hold all of a register.
struct Place {
  std::size_t byte;
  std::size_t shift;
};

Place place_of(std::size_t index) {
  const std::size_t bit = index * kRegisterBits;
  const std::size_t byte = std::min(bit / 8, kBytes - 2);
  return {byte, bit - 8 * byte};
}

// Eight registers take six bytes. Moving halves apart, then quarters and eighths, gives each a
// byte.
std::uint64_t spread(const char* six_bytes) {
  std::uint64_t word =
      load<std::uint32_t>(six_bytes) | std::uint64_t{load<std::uint16_t>(six_bytes + 4)} << 32;
  word = (word & 0x0000000000ffffff) | (word << 8 & 0x00ffffff00000000);
  word = (word & 0x00000fff00000fff) | (word << 4 & 0x0fff00000fff0000);
  return (word & 0x003f003f003f003f) | (word << 2 & 0x3f003f003f003f00);
}

void squeeze(std::uint64_t word, char* six_bytes) {
  word = (word & 0x003f003f003f003f) | (word & 0x3f003f003f003f00) >> 2;
  word = (word & 0x00000fff00000fff) | (word & 0x0fff00000fff0000) >> 4;
  word = (word & 0x0000000000ffffff) | (word & 0x00ffffff00000000) >> 8;
  std::memcpy(six_bytes, &word, 6);
}

}  // namespace

std::uint8_t get(const char* packed, std::size_t index) {
  const auto [byte, shift] = place_of(index);
  return static_cast<std::uint8_t>(unsigned{load<std::uint16_t>(packed + byte)} >> shift & kMask);
}

void set(char* packed, Observation observation) {
  const auto [byte, shift] = place_of(observation.index);
  const unsigned others = load<std::uint16_t>(packed + byte) & ~(kMask << shift);
  store(packed + byte, static_cast<std::uint16_t>(others | unsigned{observation.value} << shift));
}

void pack(const Registers& registers, char* packed) {
  const char* const bytes = reinterpret_cast<const char*>(registers.data());
  for (std::size_t group = 0; group < kRegisterCount / 8; ++group) {
    squeeze(load<std::uint64_t>(bytes + 8 * group), packed + 6 * group);
  }
}

void merge(const char* packed, Registers& registers) {
  Registers unpacked;
  char* const bytes = reinterpret_cast<char*>(unpacked.data());
  for (std::size_t group = 0; group < kRegisterCount / 8; ++group) {
    store(bytes + 8 * group, spread(packed + 6 * group));
  }
  for (std::size_t index = 0; index < kRegisterCount; ++index) {
    registers[index] = std::max(registers[index], unpacked[index]);
  }
}

}  // namespace spillway::hll::dense
