#include "commands/sort/sort_order.h"

#include <cmath>
#include <optional>
#include <string>

#include "commands/zset/doubles.h"
#include "keyspace/sorter.h"
#include "values/zset/score_code.h"

namespace spillway {
namespace {

// Gives each element a key whose bytes sort as the request asks. Equal numbers are ordered by their
// elements; under ALPHA, equal weights are left as they came, after any that are missing.
class Ranking {
 public:
  Ranking(Unit& unit, const SortRequest& request) : sorter_(unit), request_(request) {}

  void add(std::string_view element, std::optional<std::string_view> weight) {
    key_.clear();
    if (request_.alpha) {
      // An element that is its own weight is never missing, and is spared the mark.
      if (request_.by) key_.push_back(weight ? '\1' : '\0');
      key_.append(weight.value_or(""));
    } else {
      key_.append(score_code::encode(weight ? to_weight(*weight) : 0)).append(element);
    }
    sorter_.add({request_.descending ? reversed_key() : key_, element});
  }

  Repeatable visit(RankRange range, SortSource::Visit visit) {
    const bool may_tie = request_.alpha && request_.by;
    std::string last_element;
    std::uint64_t rank = 0;
    sorter_.visit_sorted([&](const Record& record) {
      // Redis leaves the order of such a tie to its C library.
      const bool tied = may_tie && rank > 0 && record.key == key_;
      if (tied && record.value != last_element) repeatable_ = Repeatable::kNo;
      if (rank >= range.first + range.count) return tied && repeatable_ == Repeatable::kYes;
      if (may_tie) {
        key_ = record.key;
        last_element = record.value;
      }
      if (rank++ >= range.first) visit(record.value);
      return true;
    });
    return repeatable_;
  }

 private:
  double to_weight(std::string_view text) {
    const double number = to_double(text, "ERR One or more scores can't be converted into double");
    // Redis 7 refuses these.
    if (std::fpclassify(number) == FP_SUBNORMAL) repeatable_ = Repeatable::kNo;
    return number;
  }

  // Inverted bytes, and an end mark above them all, so that a key comes after its extensions.
  const std::string& reversed_key() {
    reversed_.clear();
    for (const char byte : key_) {
      reversed_.push_back(static_cast<char>(~byte));
      if (byte == '\0') reversed_.push_back('\0');
    }
    return reversed_.append("\xff\xff");
  }

  Sorter sorter_;
  const SortRequest& request_;
  std::string key_;
  std::string reversed_;
  Repeatable repeatable_ = Repeatable::kYes;
};

}  // namespace

Repeatable visit_in_order(CommandContext& ctx, const SortSource& source, const SortRequest& request,
                          SortSource::Visit visit) {
  const RankRange range = request.range(source.size());
  if (request.unsorted) {
    source.visit(range, request.descending, visit);
    return source.is_set() ? Repeatable::kNo : Repeatable::kYes;
  }
  Ranking ranking(ctx.unit(), request);
  source.visit({0, source.size()}, /*backwards=*/false, [&](std::string_view element) {
    if (!request.by) return ranking.add(element, element);
    request.by->look_up(ctx, element, [&](std::optional<std::string_view> weight) {
      ranking.add(element, weight);
    });
  });
  return ranking.visit(range, visit);
}

}  // namespace spillway
