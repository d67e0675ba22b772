#include "values/hash/hash.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "values/hash/expiry_index.h"

namespace spillway {

using expiry_index::sooner;

std::uint64_t Hash::size() const {
  return hashed() && soonest_expiry() ? tree_.rank_of(expiry_index::kPrefix) : tree_.size();
}

std::string Hash::soonest_field() const {
  return std::string(hashed() ? expiry_index::name_in(tree_.seek(expiry_index::kPrefix).key())
                              : tree_.at(0).key());
}

void Hash::fetch(std::string_view name) const {
  if (!tree_.body().head().pages) return;
  const Expiry expiry = find(name).expiry();
  if (expiry && hashed()) tree_.find(expiry_index::key_of(*expiry, name));
}

std::uint64_t Hash::scan(std::uint64_t cursor, std::uint64_t count,
                         absl::FunctionRef<void(const Item&)> take) const {
  if (!hashed()) {
    visit(0, size(), take);
    return 0;
  }
  return member_index::scan(tree_, cursor, count,
                            [&](std::string_view name, std::string_view stored) {
                              take({name, stored});
                            });
}

void Hash::set(const Field& field, std::string_view value, Expiry expiry) {
  if (convert_if_too_long(field.name, value)) return set(find(field.name), value, expiry);
  write(field, value, expiry);
  expect(tree_.size());
}

void Hash::update(const Field& field, std::string_view value) {
  if (convert_if_too_long(field.name, value)) return update(find(field.name), value);
  TreeKey buffer;
  write_in_place(field, stored_value::encode(value, field.expiry(), buffer));
  expect(tree_.size());
}

void Hash::set_expiry(const Field& field, Expiry expiry) {
  TreeKey copy;
  write(field, copy.append(field.value()), expiry);
}

void Hash::erase(const Field& field) {
  const Expiry before = field.expiry();
  tree_.erase(field.place);
  if (before) track_expiry(field.name, before, std::nullopt);
  if (!tree_.empty()) return;
  tree_.body().erase();
  encoding_ = Encoding::kListpack;
}

Cursor Hash::search_list(std::string_view name) const {
  Cursor place = tree_.at(0);
  for (; place.valid(); place.next()) {
    // Names often share their size and their start, so the last byte spares most comparisons.
    const std::string_view key = place.key();
    if (key.size() == name.size() && (key.empty() || (key.back() == name.back() && key == name))) {
      break;
    }
  }
  return place;
}

// A field goes before those with the same time, or else last.
Cursor Hash::list_place_for(Expiry expiry) const {
  std::uint64_t rank = expiry ? 0 : tree_.size();
  for (Cursor place = tree_.at(rank);
       place.valid() && sooner(stored_value::expiry_of(place.value()), expiry); place.next()) {
    ++rank;
  }
  return tree_.at(rank);
}

void Hash::write(const Field& field, std::string_view value, Expiry expiry) {
  const Expiry before = field.expiry();
  TreeKey buffer;
  const std::string_view stored = stored_value::encode(value, expiry, buffer);
  if (!before && !expiry) return write_in_place(field, stored);
  if (hashed()) {
    write_in_place(field, stored);
  } else {
    if (field.exists()) tree_.erase(field.place);
    tree_.insert(list_place_for(expiry), {field.name, stored});
    if (encoding_ == Encoding::kListpack) set_encoding(Encoding::kListpackEx);
  }
  if (before != expiry) track_expiry(field.name, before, expiry);
}

void Hash::write_in_place(const Field& field, std::string_view stored) {
  const auto put = [&](std::string_view key) {
    if (field.exists()) return tree_.replace(field.place, {key, stored});
    hashed() ? tree_.insert(field.place, {key, stored}) : tree_.append({key, stored});
  };
  hashed() ? put(member_index::key_of(field.name)) : put(field.name);
}

// Comes after the field's own record has changed.
void Hash::track_expiry(std::string_view name, Expiry before, Expiry after) {
  if (hashed() && before) tree_.erase(expiry_index::key_of(*before, name));
  if (hashed() && after) tree_.put({expiry_index::key_of(*after, name), {}});
  if (sooner(after, soonest_expiry())) {
    tree_.body().set_part_expiry(after);
  } else if (before == soonest_expiry()) {
    tree_.body().set_part_expiry(find_soonest_expiry());
  }
}

Expiry Hash::find_soonest_expiry() const {
  const Cursor first = hashed() ? tree_.seek(expiry_index::kPrefix) : tree_.at(0);
  if (!first.valid()) return std::nullopt;
  return hashed() ? expiry_index::time_in(first.key()) : stored_value::expiry_of(first.value());
}

bool Hash::convert_if_too_long(std::string_view name, std::string_view value) {
  if (hashed() || std::max(name.size(), value.size()) <= limits_.bytes) return false;
  convert_to_table();
  return true;
}

// The limits bound what this gathers.
void Hash::convert_to_table() {
  std::vector<std::pair<std::string, std::string>> records;
  records.reserve(size());
  visit(0, size(), [&](const Item& item) {
    records.emplace_back(std::string_view(member_index::key_of(item.name)), item.stored);
    if (const Expiry expiry = item.expiry()) {
      records.emplace_back(std::string_view(expiry_index::key_of(*expiry, item.name)),
                           std::string_view());
    }
  });
  std::ranges::sort(records);
  if (!records.empty()) tree_.clear();
  set_encoding(Encoding::kHashtable);
  for (const auto& [key, stored] : records) tree_.append({key, stored});
}

void Hash::set_encoding(Encoding encoding) {
  encoding_ = encoding;
  tree_.set_meta(encoding);
}

}  // namespace spillway
