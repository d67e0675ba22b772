#include "values/set/set.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "spillway/text.h"

namespace spillway {
namespace {

std::uint8_t bytes_needed(std::int64_t number) {
  if (std::in_range<std::int16_t>(number)) return 2;
  return std::in_range<std::int32_t>(number) ? 4 : 8;
}

// Adding this makes the least integer of a width zero, so that keys sort as the numbers do.
std::uint64_t bias(std::size_t width) { return std::uint64_t{1} << (8 * width - 1); }

TreeKey integer_key(std::int64_t number, std::size_t width) {
  TreeKey key;
  key.fixed(static_cast<std::uint64_t>(number) + bias(width), width);
  return key;
}

std::int64_t integer_of(std::string_view key) {
  return static_cast<std::int64_t>(load_big_endian(key.data(), key.size()) - bias(key.size()));
}

}  // namespace

std::string_view Set::Walk::integer_member() const {
  return {digits_.begin(),
          std::to_chars(digits_.begin(), digits_.end(), integer_of(cursor_.key())).ptr};
}

bool Set::contains(std::string_view member) const { return find(member).valid(); }

std::uint64_t Set::scan(std::uint64_t cursor, std::uint64_t count,
                        absl::FunctionRef<void(std::string_view)> visit) const {
  if (in_index_order()) {
    return member_index::scan(tree_, cursor, count,
                              [&](std::string_view member, std::string_view) { visit(member); });
  }
  for (Walk place = walk(); place.valid(); place.next()) visit(place.member());
  return 0;
}

bool Set::add(std::string_view member) {
  if (in_index_order()) return add_by_key(member_index::key_of(member));
  return encoding() == Encoding::kIntset ? add_to_intset(member) : add_to_listpack(member);
}

bool Set::remove(std::string_view member) {
  const Cursor place = find(member);
  if (place.valid()) erase(place);
  return place.valid();
}

std::size_t Set::add_all(std::span<const std::string_view> members) {
  if (const Encoding wanted = encoding_for(members); wanted != encoding()) {
    if (std::ranges::all_of(members, [&](std::string_view one) { return contains(one); })) return 0;
    convert(wanted);
  }
  read_places(members);
  std::size_t added = 0;
  for (const std::string_view member : members) added += add(member) ? 1 : 0;
  return added;
}

std::size_t Set::remove_all(std::span<const std::string_view> members) {
  read_places(members);
  std::size_t removed = 0;
  for (const std::string_view member : members) removed += remove(member) ? 1 : 0;
  return removed;
}

TreeKey Set::pop(std::uint64_t rank) {
  const Walk place = at(rank);
  TreeKey member;
  member.append(place.member());
  erase(place.cursor_);
  return member;
}

void Set::convert(Encoding target) { rebuild({target, 0}); }

bool Set::add_to_intset(std::string_view member) {
  const std::optional<std::int64_t> number = parse_integer(member);
  if (!number) {
    const auto is_short = [&](std::uint64_t rank) {
      return at(rank).member().size() <= limits_.listpack_member_bytes;
    };
    const bool fits =
        listpack_has_room_for(member) && (empty() || (is_short(0) && is_short(size() - 1)));
    convert(fits ? Encoding::kListpack : Encoding::kHashtable);
    return add(member);
  }
  const std::uint8_t width = bytes_needed(*number);
  if (width > meta_.integer_bytes) rebuild({Encoding::kIntset, width});
  if (!add_by_key(integer_key(*number, meta_.integer_bytes))) return false;
  if (size() > limits_.intset_entries) convert(Encoding::kHashtable);
  return true;
}

bool Set::add_to_listpack(std::string_view member) {
  const Cursor place = find_in_listpack(member);
  if (place.valid()) return false;
  if (!listpack_has_room_for(member)) {
    convert(Encoding::kHashtable);
    return add(member);
  }
  insert(tree_.at(size()), {.value = member});
  return true;
}

bool Set::add_by_key(std::string_view key) {
  const Cursor place = tree_.find(key);
  if (place.valid()) return false;
  insert(place, {.key = key});
  return true;
}

Cursor Set::find_in_listpack(std::string_view member) const {
  Cursor place = tree_.at(0);
  for (; place.valid(); place.next()) {
    // Members tend to share their starts, so the last byte spares most calls of memcmp.
    const std::string_view other = place.value();
    if (other.size() != member.size()) continue;
    if (member.empty() || (other.back() == member.back() && other == member)) break;
  }
  return place;
}

Cursor Set::find(std::string_view member) const {
  if (in_index_order()) return tree_.find(member_index::key_of(member));
  if (encoding() == Encoding::kListpack) return find_in_listpack(member);
  const std::optional<std::int64_t> number = parse_integer(member);
  if (!number || bytes_needed(*number) > meta_.integer_bytes) return tree_.at(size());
  return tree_.find(integer_key(*number, meta_.integer_bytes));
}

void Set::insert(const Cursor& place, const Record& record) {
  if (!tree_.body().head().bytes.empty()) return tree_.insert(place, record);
  tree_.set_meta(meta_);
  tree_.append(record);
}

void Set::erase(const Cursor& place) {
  if (size() > 1) return tree_.erase(place);
  tree_.body().erase();
  meta_ = {};
}

// Only compact sets come here, so the limits bound what is gathered.
void Set::rebuild(Meta meta) {
  const bool by_key = meta.encoding != Encoding::kListpack;
  std::vector<std::string> records;
  records.reserve(size());
  for (Walk place = walk(); place.valid(); place.next()) {
    if (meta.encoding == Encoding::kIntset) {
      records.emplace_back(integer_key(integer_of(place.cursor_.key()), meta.integer_bytes));
    } else if (by_key) {
      records.emplace_back(member_index::key_of(place.member()));
    } else {
      records.emplace_back(place.member());
    }
  }
  meta_ = meta;
  if (records.empty()) return;
  if (in_index_order()) std::ranges::sort(records);
  tree_.clear();
  tree_.set_meta(meta_);
  for (const std::string& bytes : records) {
    tree_.append(by_key ? Record{.key = bytes} : Record{.value = bytes});
  }
}

Encoding Set::encoding_for(std::span<const std::string_view> members) const {
  const bool suits_intset = members.size() <= limits_.intset_entries;
  const bool suits_listpack = members.size() <= limits_.listpack_entries;
  if (in_index_order()) return Encoding::kHashtable;
  if (encoding() == Encoding::kIntset) {
    if (!empty()) return suits_intset ? Encoding::kIntset : Encoding::kHashtable;
    if (suits_intset && parse_integer(members.front())) return Encoding::kIntset;
  }
  return suits_listpack ? Encoding::kListpack : Encoding::kHashtable;
}

bool Set::listpack_has_room_for(std::string_view member) const {
  return size() < limits_.listpack_entries && member.size() <= limits_.listpack_member_bytes;
}

// Until its first edit, a command can wait for cold pages without holding up other clients.
void Set::read_places(std::span<const std::string_view> members) const {
  constexpr std::size_t kPlacesMax = 64;
  if (members.size() < 2 || !has_pages()) return;
  for (const std::string_view member : members.first(std::min(members.size(), kPlacesMax))) {
    find(member);
  }
}

}  // namespace spillway
