#pragma once

#include <string_view>

#include "commands/geo/geohash.h"
#include "spillway/resp/reply_writer.h"

// Places and distances in requests and replies. What does not parse throws CommandError.
namespace spillway::geo {

Point to_point(std::string_view longitude, std::string_view latitude);
double to_meters_per_unit(std::string_view unit);

void reply_point(resp::ReplyWriter& reply, Point point);
// With four decimal places, and as a string in either protocol.
void reply_distance(resp::ReplyWriter& reply, double distance);

}  // namespace spillway::geo
