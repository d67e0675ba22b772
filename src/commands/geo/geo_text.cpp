#include "commands/geo/geo_text.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "commands/zset/doubles.h"
#include "spillway/error.h"
#include "spillway/text.h"

namespace spillway::geo {

Point to_point(std::string_view longitude, std::string_view latitude) {
  const Point point = {to_double(longitude), to_double(latitude)};
  if (std::abs(point.longitude) > kLongitudeMax || std::abs(point.latitude) > kLatitudeMax) {
    throw CommandError(fmt::format("ERR invalid longitude,latitude pair {:f},{:f}", point.longitude,
                                   point.latitude));
  }
  return point;
}

double to_meters_per_unit(std::string_view unit) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"m", 1}, {"km", 1000}, {"ft", 0.3048}, {"mi", 1609.34}};
  for (const auto& [name, meters] : kUnits) {
    if (equals_ignoring_case(unit, name)) return meters;
  }
  throw CommandError("ERR unsupported unit provided. please use M, KM, FT, MI");
}

void reply_point(resp::ReplyWriter& reply, Point point) {
  reply.array(2);
  reply_double(reply, point.longitude);
  reply_double(reply, point.latitude);
}

void reply_distance(resp::ReplyWriter& reply, double distance) {
  constexpr long long kScale = 10'000;
  // Rounding the product, as Redis does, is not always what printf would do.
  const long long scaled = std::llrint(distance * kScale);
  std::array<char, 32> text{};
  char* const point = std::to_chars(text.begin(), text.begin() + 20, scaled / kScale).ptr;
  // The leading 1 keeps the fraction's zeros, and then makes way for the point.
  char* const end = std::to_chars(point, text.end(), kScale + scaled % kScale).ptr;
  text.at(static_cast<std::size_t>(point - text.begin())) = '.';
  reply.bulk({text.begin(), end});
}

}  // namespace spillway::geo
