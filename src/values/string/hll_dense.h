#pragma once

#include <cstddef>
#include <cstdint>

#include "values/string/hll_registers.h"

// The dense form: six bits for each register, from the least significant bit of the first byte.
namespace spillway::hll::dense {

constexpr std::size_t kBytes = kRegisterCount * kRegisterBits / 8;

std::uint8_t get(const char* packed, std::size_t index);
void set(char* packed, Observation observation);

void pack(const Registers& registers, char* packed);
// Raises each of `registers` to its packed counterpart.
void merge(const char* packed, Registers& registers);

}  // namespace spillway::hll::dense
