#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>

#include "commands/geo/geohash.h"

namespace spillway::geo {

// Along a sphere.
double distance_meters(Point from, Point to);

// A circle, or a box whose sides follow the meridians and parallels.
struct Shape {
  bool is_box = false;
  // From the middle to the sides, in the user's unit. Both are a circle's radius.
  double half_width = 0;
  double half_height = 0;
  double meters_per_unit = 1;
};

// A shape at a place.
class Area {
 public:
  Area(Point center, const Shape& shape);

  // The cells to look in, in the order in which Redis does.
  absl::InlinedVector<Cell, 9> cells() const;
  // From the center, in meters.
  std::optional<double> distance_if_inside(Point point) const;

 private:
  Point center_;
  bool is_box_;
  double half_width_meters_;
  double half_height_meters_;
  // To the farthest point inside.
  double reach_meters_;
  // No point of a circle differs more from its center, in degrees. It spares most of the sines.
  Point spread_;
};

}  // namespace spillway::geo
