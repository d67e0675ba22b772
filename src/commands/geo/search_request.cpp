#include "commands/geo/search_request.h"

#include <fmt/core.h>

#include "commands/geo/geo_text.h"
#include "commands/option_parser.h"
#include "commands/zset/doubles.h"

namespace spillway::geo {
namespace {

using Form = SearchSyntax::Form;

Point take_point(OptionParser& words) {
  const std::string_view longitude = words.take();
  return to_point(longitude, words.take());
}

Shape take_circle(OptionParser& words) {
  const double radius = to_double(words.take(), "ERR need numeric radius");
  if (radius < 0) throw CommandError("ERR radius cannot be negative");
  return {false, radius, radius, to_meters_per_unit(words.take())};
}

Shape take_box(OptionParser& words) {
  const double width = to_double(words.take(), "ERR need numeric width");
  const double height = to_double(words.take(), "ERR need numeric height");
  if (width < 0 || height < 0) throw CommandError("ERR height or width cannot be negative");
  return {true, width / 2, height / 2, to_meters_per_unit(words.take())};
}

class SearchParser {
 public:
  SearchParser(const Arguments& args, SearchSyntax syntax, const SortedSet& places)
      : args_(args), syntax_(syntax), places_(places) {}

  SearchRequest parse() {
    parse_options(args_, parse_fixed_part(), [&](OptionParser& option) {
      return common_option(option) ||
             (syntax_.form == Form::kSearch ? search_option(option) : store_option(option));
    });
    check();
    Search& search = request_.search;
    if (search.count && !search.any && search.order == Order::kAsFound) {
      search.order = Order::kNearestFirst;
    }
    return request_;
  }

 private:
  // Returns the index of the first option.
  std::size_t parse_fixed_part() {
    if (syntax_.form == Form::kSearch) {
      if (syntax_.may_store) request_.target = args_.bytes(1);
      return syntax_.source() + 1;
    }
    OptionParser words(args_, 2, Repeats::kAllowed);
    const bool by_member = syntax_.form == Form::kRadiusByMember;
    request_.search.center = by_member ? locate(words.take()) : take_point(words);
    if (!by_member || !places_.empty()) request_.search.shape = take_circle(words);
    return by_member ? 5 : 6;
  }

  bool common_option(OptionParser& option) {
    Search& search = request_.search;
    if (option.keyword("asc")) {
      search.order = Order::kNearestFirst;
    } else if (option.keyword("desc")) {
      search.order = Order::kFarthestFirst;
    } else if (std::optional<std::int64_t> count; option.integer("count", count)) {
      if (*count <= 0) throw CommandError("ERR COUNT must be > 0");
      search.count = static_cast<std::uint64_t>(*count);
    } else {
      return option.flag("any", search.any) || option.flag("withdist", request_.with_distance) ||
             option.flag("withhash", request_.with_hash) ||
             option.flag("withcoord", request_.with_coordinates);
    }
    return true;
  }

  bool store_option(OptionParser& option) {
    if (!syntax_.may_store) return false;
    request_.stores_distances = option.text("storedist", request_.target);
    return request_.stores_distances || option.text("store", request_.target);
  }

  bool search_option(OptionParser& option) {
    Search& search = request_.search;
    if (!from_point_ && option.keyword("frommember", 1)) {
      search.center = locate(option.take());
      from_member_ = true;
    } else if (!from_member_ && option.keyword("fromlonlat", 2)) {
      search.center = take_point(option);
      from_point_ = true;
    } else if (!by_box_ && option.keyword("byradius", 2)) {
      search.shape = take_circle(option);
      by_radius_ = true;
    } else if (!by_radius_ && option.keyword("bybox", 3)) {
      search.shape = take_box(option);
      by_box_ = true;
    } else {
      return syntax_.may_store && option.flag("storedist", request_.stores_distances);
    }
    return true;
  }

  Point locate(std::string_view member) const {
    const std::optional<double> score = places_.score(member);
    if (!score && !places_.empty()) {
      throw CommandError("ERR could not decode requested zset member");
    }
    return point_of(score.value_or(0));
  }

  void check() const {
    const bool is_search = syntax_.form == Form::kSearch;
    if (request_.target && request_.details() > 0) {
      throw CommandError(
          fmt::format("ERR {} is not compatible with WITHDIST, WITHHASH and WITHCOORD options",
                      is_search ? "GEOSEARCHSTORE" : "STORE option in GEORADIUS"));
    }
    if (is_search && !from_member_ && !from_point_) demand_one_of("FROMMEMBER or FROMLONLAT");
    if (is_search && !by_radius_ && !by_box_) demand_one_of("BYRADIUS and BYBOX");
    if (request_.search.any && !request_.search.count) {
      throw CommandError("ERR the ANY argument requires COUNT argument");
    }
  }

  [[noreturn]] void demand_one_of(std::string_view options) const {
    throw CommandError(
        fmt::format("ERR exactly one of {} can be specified for {}", options, args_.bytes(0)));
  }

  const Arguments& args_;
  const SearchSyntax syntax_;
  const SortedSet& places_;
  SearchRequest request_;
  bool from_member_ = false;
  bool from_point_ = false;
  bool by_radius_ = false;
  bool by_box_ = false;
};

}  // namespace

SearchRequest parse_search(const Arguments& args, SearchSyntax syntax, const SortedSet& places) {
  return SearchParser(args, syntax, places).parse();
}

}  // namespace spillway::geo
