#include "values/string/hll_sparse.h"

#include <algorithm>
#include <array>

#include "spillway/endian.h"

namespace spillway::hll::sparse {
namespace {

constexpr unsigned kValueFlag = 0x80;
constexpr unsigned kLongFlag = 0x40;
constexpr std::uint8_t kValueMax = 32;
constexpr std::size_t kValueRunMax = 4;
constexpr std::size_t kShortZeroRunMax = 64;

char value_code(std::uint8_t value, std::size_t length) {
  return static_cast<char>(kValueFlag | (value - 1U) << 2 | (length - 1));
}

// The codes of up to three runs.
struct Codes {
  std::array<char, 5> bytes{};
  std::size_t size = 0;

  void add(std::uint8_t value, std::size_t length) {
    if (length == 0) return;
    if (value == 0 && length > kShortZeroRunMax) {
      bytes[size++] = static_cast<char>(kLongFlag | (length - 1) >> 8);
    }
    bytes[size++] = value == 0 ? static_cast<char>(length - 1) : value_code(value, length);
  }
};

// The registers that eight codes cover, unless one of them is of two bytes.
std::optional<std::size_t> length_of_eight(std::uint64_t codes) {
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  const std::uint64_t values = codes >> 7 & kEachByte;
  if ((codes >> 6 & kEachByte & ~values) != 0) return std::nullopt;
  const std::uint64_t lengths = codes & (kEachByte * 0x3f - values * 0x3c);
  const std::uint64_t pairs = (lengths + (lengths >> 8)) & 0x00ff00ff00ff00ff;
  return (pairs * 0x0001000100010001 >> 48) + 8;
}

struct Place {
  std::size_t offset = 0;
  // Of the run before, or 0.
  std::size_t previous_offset = 0;
  std::size_t first_register = 0;
};

// The run that holds a register. Past the end if there is none.
Place locate(std::string_view runs, std::size_t index) {
  Place place;
  while (place.offset < runs.size()) {
    const std::optional<std::size_t> length =
        place.offset + 8 <= runs.size() ? length_of_eight(load<std::uint64_t>(&runs[place.offset]))
                                        : std::nullopt;
    if (length && place.first_register + *length <= index) {
      place = {place.offset + 8, place.offset + 7, place.first_register + *length};
      continue;
    }
    const Run run = run_at(runs, place.offset);
    if (place.first_register + run.length > index) break;
    place = {place.offset + run.bytes, place.offset, place.first_register + run.length};
  }
  return place;
}

// Calls `visit(first_register, run)`, and tells whether the runs are sound.
template <typename Visit>
bool for_each_run(std::string_view runs, Visit visit) {
  std::size_t first = 0;
  for (std::size_t offset = 0; offset < runs.size();) {
    const Run run = run_at(runs, offset);
    if (first + run.length > kRegisterCount) return false;
    visit(first, run);
    first += run.length;
    offset += run.bytes;
  }
  return first == kRegisterCount;
}

}  // namespace

Run run_at(std::string_view runs, std::size_t offset) {
  const std::size_t code = load<std::uint8_t>(&runs[offset]);
  if (code >= kValueFlag) return {static_cast<std::uint8_t>((code >> 2 & 31) + 1), (code & 3) + 1};
  if (code < kLongFlag) return {0, code + 1};
  const std::size_t low = offset + 1 < runs.size() ? load<std::uint8_t>(&runs[offset + 1]) : 0U;
  return {0, ((code - kLongFlag) << 8 | low) + 1, 2};
}

std::optional<Histogram> histogram_of(std::string_view runs) {
  Histogram histogram{};
  const bool sound = for_each_run(runs, [&](std::size_t, const Run& run) {
    histogram[run.value] += static_cast<std::uint32_t>(run.length);
  });
  return sound ? std::optional(histogram) : std::nullopt;
}

bool merge(std::string_view runs, Registers& registers) {
  return for_each_run(runs, [&](std::size_t first, const Run& run) {
    if (run.value == 0) return;
    for (std::size_t index = first; index < first + run.length; ++index) {
      registers[index] = std::max(registers[index], run.value);
    }
  });
}

Editor::Raised Editor::raise(Observation observation) {
  if (observation.value > kValueMax) return Raised::kNeedsDense;
  const Place place = locate(runs(), observation.index);
  if (place.offset >= bytes_.size()) return Raised::kCorrupt;
  const Run run = run_at(runs(), place.offset);
  if (place.offset + run.bytes > bytes_.size()) return Raised::kCorrupt;
  if (run.value >= observation.value) return Raised::kNo;

  const std::size_t before = observation.index - place.first_register;
  Codes codes;
  codes.add(run.value, before);
  codes.add(observation.value, 1);
  codes.add(run.value, run.length - before - 1);
  if (codes.size > run.bytes) {
    const std::size_t growth = codes.size - run.bytes;
    if (bytes_.size() + growth > bytes_max_) return Raised::kNeedsDense;
    bytes_.insert(bytes_.begin() + place.offset, growth, '\0');
  } else if (codes.size < run.bytes) {
    bytes_.erase(bytes_.begin() + place.offset);
  }
  std::copy_n(codes.bytes.begin(), codes.size, bytes_.begin() + place.offset);
  join_from(place.previous_offset);
  return Raised::kYes;
}

void Editor::join_from(std::size_t offset) {
  constexpr int kSteps = 5;
  for (int step = 0; step < kSteps && offset + 1 < bytes_.size(); ++step) {
    const Run left = run_at(runs(), offset);
    const Run right = left.value == 0 ? Run{} : run_at(runs(), offset + 1);
    if (left.value != 0 && left.value == right.value &&
        left.length + right.length <= kValueRunMax) {
      bytes_.erase(bytes_.begin() + offset);
      bytes_[offset] = value_code(left.value, left.length + right.length);
    } else {
      offset += left.bytes;
    }
  }
}

}  // namespace spillway::hll::sparse
