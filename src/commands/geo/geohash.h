#pragma once

#include <array>
#include <cstdint>
#include <utility>

// How a place on Earth becomes the score of a sorted set's member. Clients see these numbers, so
// each is worked out with the same operations in the same order as in Redis.
namespace spillway::geo {

// In degrees.
struct Point {
  double longitude = 0;
  double latitude = 0;
};

constexpr double kLongitudeMax = 180;
// Where the Web Mercator map ends.
constexpr double kLatitudeMax = 85.05112878;

// A cell of the grid that halves both axes `depth` times. A point on the map's east or north edge
// lies in a column or row just outside that grid.
struct Cell {
  static constexpr int kDepthMax = 26;

  std::uint32_t column = 0;
  std::uint32_t row = 0;
  int depth = kDepthMax;

  static Cell around(Point point, int depth);

  // Wraps around at the edges.
  Cell moved(int east, int north) const;
  Point south_west() const;
  Point north_east() const { return Cell{column + 1, row + 1, depth}.south_west(); }
  // The least score inside it, and the least past it.
  std::pair<double, double> scores() const;

  bool operator==(const Cell&) const = default;
};

std::uint64_t score_of(Point point);
// The middle of the score's cell. Any score has one, though ZADD may have set it.
Point point_of(double score);
// The usual geohash, whose latitudes reach the poles.
std::array<char, 11> geohash_text(Point point);

}  // namespace spillway::geo
