#include "commands/geo/area.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace spillway::geo {
namespace {

constexpr double kEarthRadiusMeters = 6372797.560856;
constexpr double kHalfMapWidthMeters = 20037726.37;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;

double radians(double angle) { return angle * kRadiansPerDegree; }
double degrees(double angle) { return angle / kRadiansPerDegree; }

double meters_between_parallels(double from, double to) {
  return kEarthRadiusMeters * std::abs(radians(to) - radians(from));
}

// Errs on the wide side, by far more than any rounding.
Point spread_of_circle(double latitude, double radius_meters) {
  const double angle = radius_meters / kEarthRadiusMeters * 1.001 + 1e-9;
  // The sine of the angle is less than the angle, and the arcsine of x is less than x / (1 - x).
  const double sine = angle / std::cos(radians(latitude));
  return {sine < 1 ? degrees(sine / (1 - sine)) : kLongitudeMax, degrees(angle)};
}

// A first guess at the finest grid in which nine cells cover the reach.
int depth_for(double reach_meters, double latitude) {
  if (reach_meters == 0) return Cell::kDepthMax;
  int depth = -1;
  for (; reach_meters < kHalfMapWidthMeters; reach_meters *= 2) ++depth;
  // Cells narrow towards the poles.
  if (std::abs(latitude) > 66) --depth;
  if (std::abs(latitude) > 80) --depth;
  return std::clamp(depth, 1, Cell::kDepthMax);
}

struct Bounds {
  double west;
  double east;
  double south;
  double north;

  Bounds(Point center, double half_width_meters, double half_height_meters) {
    const double rise = degrees(half_height_meters / kEarthRadiusMeters);
    south = center.latitude - rise;
    north = center.latitude + rise;
    const double nearest_pole = center.latitude < 0 ? south : north;
    const double run =
        degrees(half_width_meters / kEarthRadiusMeters / std::cos(radians(nearest_pole)));
    west = center.longitude - run;
    east = center.longitude + run;
  }

  bool pass_neighbours_of(Cell cell) const {
    return cell.moved(0, 1).north_east().latitude < north ||
           cell.moved(0, -1).south_west().latitude > south ||
           cell.moved(1, 0).north_east().longitude < east ||
           cell.moved(-1, 0).south_west().longitude > west;
  }

  // Whether they end inside `cell` in this direction.
  bool stop_within(Cell cell, int to_east, int to_north) const {
    const Point low = cell.south_west();
    const Point high = cell.north_east();
    return (to_north < 0 && low.latitude < south) || (to_north > 0 && high.latitude > north) ||
           (to_east < 0 && low.longitude < west) || (to_east > 0 && high.longitude > east);
  }
};

}  // namespace

// The haversine formula.
double distance_meters(Point from, Point to) {
  const double across = std::sin((radians(to.longitude) - radians(from.longitude)) / 2);
  if (across == 0) return meters_between_parallels(from.latitude, to.latitude);
  const double start = radians(from.latitude);
  const double end = radians(to.latitude);
  const double along = std::sin((end - start) / 2);
  const double haversine = along * along + std::cos(start) * std::cos(end) * across * across;
  return 2 * kEarthRadiusMeters * std::asin(std::sqrt(std::min(haversine, 1.0)));
}

Area::Area(Point center, const Shape& shape)
    : center_(center),
      is_box_(shape.is_box),
      half_width_meters_(shape.half_width * shape.meters_per_unit),
      half_height_meters_(shape.half_height * shape.meters_per_unit),
      reach_meters_(is_box_ ? std::sqrt(shape.half_width * shape.half_width +
                                        shape.half_height * shape.half_height) *
                                  shape.meters_per_unit
                            : half_width_meters_),
      spread_(spread_of_circle(center.latitude, reach_meters_)) {}

absl::InlinedVector<Cell, 9> Area::cells() const {
  constexpr std::pair<int, int> kEastAndNorth[] = {{0, 1}, {0, -1}, {1, 0},  {-1, 0},
                                                   {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
  const Bounds bounds(center_, half_width_meters_, half_height_meters_);
  Cell middle = Cell::around(center_, depth_for(reach_meters_, center_.latitude));
  if (middle.depth > 1 && bounds.pass_neighbours_of(middle)) {
    middle = Cell::around(center_, middle.depth - 1);
  }
  absl::InlinedVector<Cell, 9> cells = {middle};
  for (const auto& [east, north] : kEastAndNorth) {
    if (middle.depth > 1 && bounds.stop_within(middle, east, north)) continue;
    // In the coarsest grid, opposite neighbours are the same cell.
    const Cell neighbour = middle.moved(east, north);
    if (neighbour != cells.back()) cells.push_back(neighbour);
  }
  return cells;
}

std::optional<double> Area::distance_if_inside(Point point) const {
  if (is_box_) {
    if (meters_between_parallels(point.latitude, center_.latitude) > half_height_meters_ ||
        distance_meters(point, {center_.longitude, point.latitude}) > half_width_meters_) {
      return std::nullopt;
    }
    return distance_meters(center_, point);
  }
  const double across = std::abs(point.longitude - center_.longitude);
  if (std::abs(point.latitude - center_.latitude) > spread_.latitude ||
      std::min(across, 2 * kLongitudeMax - across) > spread_.longitude) {
    return std::nullopt;
  }
  const double meters = distance_meters(center_, point);
  return meters > reach_meters_ ? std::nullopt : std::optional(meters);
}

}  // namespace spillway::geo
