#include "values/zset/sorted_set.h"

#include <cmath>
#include <limits>
#include <string>

namespace spillway {

SortedSet::Place SortedSet::find(std::string_view member) const {
  const bool by_index = indexed();
  Place place{by_index ? tree_.find(member_index::key_of(member)) : walk_to(member), member, {}};
  if (place.cursor.valid()) {
    const Record record = place.cursor.record();
    place.score = score_code::decode(by_index ? record.value : record.key);
  }
  return place;
}

Cursor SortedSet::walk_to(std::string_view member) const {
  Cursor cursor = tree_.at(0);
  for (; cursor.valid(); cursor.next()) {
    const std::string_view key = cursor.key();
    // Members tend to start alike, so the last byte rules most of them out.
    if (!member.empty() && key.back() != member.back()) continue;
    if (Element{key}.member() == member) break;
  }
  return cursor;
}

std::uint64_t SortedSet::rank(const Place& place) const {
  return indexed() ? count_below(*place.score, place.member) : place.cursor.rank();
}

std::uint64_t SortedSet::count_below(double score, std::string_view member) const {
  if (score == -std::numeric_limits<double>::infinity() && member.empty()) return 0;
  return tree_.rank_of(score_key(score, member)) - (tree_.size() - size());
}

std::uint64_t SortedSet::count_up_to(double score) const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return score == kInfinity ? size() : count_below(std::nextafter(score, kInfinity));
}

void SortedSet::visit_members(Visitor visit) const {
  const bool by_index = indexed();
  Cursor cursor = tree_.at(0);
  for (std::uint64_t left = size(); left > 0; --left, cursor.next()) {
    const auto [key, value] = cursor.record();
    const std::string_view member = by_index ? member_index::member_of(key) : Element{key}.member();
    if (!visit(member, score_code::decode(by_index ? value : key))) return;
  }
}

std::uint64_t SortedSet::scan(std::uint64_t cursor, std::uint64_t count,
                              absl::FunctionRef<void(std::string_view, double)> visit) const {
  if (indexed()) {
    return member_index::scan(tree_, cursor, count,
                              [&](std::string_view member, std::string_view code) {
                                visit(member, score_code::decode(code));
                              });
  }
  visit_ranks(0, size(), /*descending=*/false,
              [&](Element element) { visit(element.member(), element.score()); });
  return 0;
}

void SortedSet::read_pages_for(const Place& place, std::optional<double> score) const {
  if (!tree_.body().head().pages) return;
  if (place.score) tree_.find(score_key(*place.score, place.member));
  if (score) tree_.find(score_key(*score, place.member));
}

void SortedSet::put(const Place& place, double score) {
  if (place.score == score) return;
  read_pages_for(place, score);
  if (indexed()) {
    const TreeKey key = member_index::key_of(place.member);
    const TreeKey code = score_code::encode(score);
    if (place.score) {
      tree_.replace(place.cursor, {key, code});
      tree_.erase(score_key(*place.score, place.member));
    } else {
      tree_.insert(place.cursor, {key, code});
    }
  } else if (place.score) {
    tree_.erase(place.cursor);
  } else if (empty()) {
    tree_.set_meta(Encoding::kListpack);
  }
  tree_.put({score_key(score, place.member), {}});
  if (!place.score && !indexed() && !limits_.admit(size(), place.member)) index_members();
}

void SortedSet::index_members() {
  const std::uint64_t members = size();
  for (std::uint64_t done = 0; done < members; ++done) {
    // Each member that is done has moved the score index on by one.
    const std::string key(tree_.at(2 * done).key());
    const Element element{key};
    tree_.put({member_index::key_of(element.member()), score_code::encode(element.score())});
  }
  tree_.set_meta(Encoding::kSkiplist);
}

bool SortedSet::add(std::string_view member, double score) {
  const Place place = find(member);
  put(place, score);
  return !place.score;
}

bool SortedSet::remove(std::string_view member) {
  const Place place = find(member);
  if (!place.score) return false;
  if (size() == 1) {
    tree_.body().erase();
    return true;
  }
  read_pages_for(place, std::nullopt);
  tree_.erase(place.cursor);
  if (indexed()) tree_.erase(score_key(*place.score, member));
  return true;
}

void SortedSet::remove_ranks(std::uint64_t first, std::uint64_t count) {
  if (count == 0) return;
  const std::uint64_t members = size();
  if (count == members) return tree_.body().erase();
  if (!indexed()) return tree_.erase_range(first, count);
  for (std::uint64_t done = 0; done < count; ++done) {
    // Each member that goes moves the next element back to this rank.
    const TreeKey key = member_index::key_of(Element{tree_.at(members + first).key()}.member());
    tree_.erase(key);
  }
  tree_.erase_range(members - count + first, count);
}

void SortedSet::copy_without_ranks(std::uint64_t first, std::uint64_t count, Body& target) const {
  const std::string lowest(at(first).element().key);
  const std::string highest(at(first + count - 1).element().key);
  const auto stays = [&](std::string_view key) { return key < lowest || key > highest; };
  Tree copy(target);
  copy.set_meta(encoding());
  for (Cursor cursor = tree_.at(0); cursor.valid(); cursor.next()) {
    const auto [key, code] = cursor.record();
    if (member_index::owns(key) ? stays(TreeKey().append(code).append(member_index::member_of(key)))
                                : stays(key)) {
      copy.append({key, code});
    }
  }
}

}  // namespace spillway
