#include "commands/geo/geohash.h"

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace spillway::geo {
namespace {

// Mask i keeps every other group of 2^i bits.
constexpr std::array<std::uint64_t, 6> kMasks = {0x5555555555555555, 0x3333333333333333,
                                                 0x0f0f0f0f0f0f0f0f, 0x00ff00ff00ff00ff,
                                                 0x0000ffff0000ffff, 0x00000000ffffffff};

std::uint64_t spread_to_even_bits(std::uint64_t bits) {
  for (std::size_t level = 5; level-- > 0;) bits = (bits | bits << (1U << level)) & kMasks[level];
  return bits;
}

std::uint32_t gather_even_bits(std::uint64_t bits) {
  bits &= kMasks[0];
  for (std::size_t level = 0; level < 5; ++level) {
    bits = (bits | bits >> (1U << level)) & kMasks[level + 1];
  }
  return static_cast<std::uint32_t>(bits);
}

std::uint64_t interleave(std::uint32_t column, std::uint32_t row) {
  return spread_to_even_bits(column) << 1 | spread_to_even_bits(row);
}

// These two are about an axis from -limit to limit.
std::uint32_t index_on_axis(double degrees, double limit, int depth) {
  return static_cast<std::uint32_t>((degrees + limit) / (2 * limit) * (1U << depth));
}

double degrees_on_axis(std::uint32_t index, double limit, int depth) {
  return static_cast<double>(index) / (1U << depth) * (2 * limit) - limit;
}

// What x86-64 makes of a conversion that C leaves undefined outside the range.
std::uint64_t bits_of(double score) {
  if (score >= 0) return score < 0x1p64 ? static_cast<std::uint64_t>(score) : 0;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::max(score, -0x1p63)));
}

}  // namespace

Cell Cell::around(Point point, int depth) {
  return {index_on_axis(point.longitude, kLongitudeMax, depth),
          index_on_axis(point.latitude, kLatitudeMax, depth), depth};
}

Cell Cell::moved(int east, int north) const {
  const auto step = [&](std::uint32_t index, int by) {
    return by == 0 ? index : (index + static_cast<std::uint32_t>(by)) % (1U << depth);
  };
  return {step(column, east), step(row, north), depth};
}

Point Cell::south_west() const {
  return {degrees_on_axis(column, kLongitudeMax, depth), degrees_on_axis(row, kLatitudeMax, depth)};
}

std::pair<double, double> Cell::scores() const {
  const std::uint64_t bits = interleave(column, row);
  const int shift = 2 * (kDepthMax - depth);
  return {static_cast<double>(bits << shift), static_cast<double>((bits + 1) << shift)};
}

std::uint64_t score_of(Point point) {
  const Cell cell = Cell::around(point, Cell::kDepthMax);
  return interleave(cell.column, cell.row);
}

Point point_of(double score) {
  const std::uint64_t bits = bits_of(score);
  const Cell cell = {gather_even_bits(bits >> 1), gather_even_bits(bits)};
  const Point low = cell.south_west();
  const Point high = cell.north_east();
  return {std::clamp((low.longitude + high.longitude) / 2, -kLongitudeMax, kLongitudeMax),
          std::clamp((low.latitude + high.latitude) / 2, -kLatitudeMax, kLatitudeMax)};
}

std::array<char, 11> geohash_text(Point point) {
  constexpr std::string_view kDigits = "0123456789bcdefghjkmnpqrstuvwxyz";
  constexpr double kPole = 90;
  const std::uint64_t bits =
      interleave(index_on_axis(point.longitude, kLongitudeMax, Cell::kDepthMax),
                 index_on_axis(point.latitude, kPole, Cell::kDepthMax));
  std::array<char, 11> text{};
  for (std::size_t place = 0; place < 10; ++place) {
    text[place] = kDigits[bits >> (47 - 5 * place) & 31];
  }
  // The two bits that are left do not make a digit.
  text.back() = '0';
  return text;
}

}  // namespace spillway::geo
