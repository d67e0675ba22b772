#include "commands/geo/search.h"

#include <bit>
#include <limits>
#include <queue>

#include "keyspace/sorter.h"
#include "values/tree_key.h"

namespace spillway::geo {
namespace {

constexpr std::uint64_t kNoLimit = std::numeric_limits<std::uint64_t>::max();

// Calls `visit(element, score, meters)` for up to `limit` members, cell by cell.
template <typename Visit>
void visit_area(const SortedSet& places, const Area& area, std::uint64_t limit, Visit visit) {
  for (const Cell& cell : area.cells()) {
    const auto [least, past] = cell.scores();
    for (SortedSet::Walk walk = places.seek(least); walk.valid(); walk.next()) {
      const SortedSet::Element element = walk.element();
      const double score = element.score();
      if (score >= past) break;
      const std::optional<double> meters = area.distance_if_inside(point_of(score));
      if (!meters) continue;
      visit(element, score, *meters);
      if (--limit == 0) return;
    }
  }
}

// Turns away numbers that cannot be among the `count` least, which spares sorting them.
class Shortlist {
 public:
  // With a count of 0 it turns away nothing.
  explicit Shortlist(std::uint64_t count) : count_(count) {}

  bool admits(std::uint64_t number) {
    if (count_ == 0) return true;
    if (least_.size() == count_) {
      if (number >= least_.top()) return false;
      least_.pop();
    }
    least_.push(number);
    return true;
  }

 private:
  std::uint64_t count_;
  std::priority_queue<std::uint64_t> least_;
};

}  // namespace

void visit_matches(Unit& unit, const SortedSet& places, const Search& search,
                   absl::FunctionRef<void(const Match&)> visit) {
  const Area area(search.center, search.shape);
  std::uint64_t wanted = search.count.value_or(kNoLimit);
  if (search.order == Order::kAsFound) {
    return visit_area(places, area, wanted,
                      [&](SortedSet::Element element, double score, double meters) {
                        visit({element.member(), score, meters});
                      });
  }

  // Distances are not negative, so they sort as their bits do.
  const std::uint64_t flip = search.order == Order::kFarthestFirst ? ~std::uint64_t{0} : 0;
  const bool few = !search.any && wanted <= unit.scratch_bytes() / sizeof(std::uint64_t);
  Shortlist shortlist(few ? wanted : 0);
  Sorter sorter(unit);
  visit_area(places, area, search.any ? wanted : kNoLimit,
             [&](SortedSet::Element element, double /*score*/, double meters) {
               const std::uint64_t position = std::bit_cast<std::uint64_t>(meters) ^ flip;
               if (shortlist.admits(position)) sorter.add({TreeKey().fixed(position), element.key});
             });
  sorter.visit_sorted([&](const Record& record) {
    const SortedSet::Element element = {record.value};
    visit({element.member(), element.score(),
           std::bit_cast<double>(load_big_endian(record.key.data()) ^ flip)});
    return --wanted > 0;
  });
}

}  // namespace spillway::geo
