#include "commands/sort/sort_pattern.h"

#include <cstddef>
#include <string>

#include "values/hash/hash.h"
#include "values/string/string_value.h"
#include "values/tree_key.h"

namespace spillway {

SortPattern::SortPattern(std::string_view text) {
  constexpr std::string_view kArrow = "->";
  // Redis sees no mark past a zero byte.
  const std::string_view marks = errors::up_to_zero_byte(text);
  const std::size_t star = marks.find('*');
  names_element_ = marks == "#";
  names_keys_ = star != std::string_view::npos;
  if (!names_keys_) return;

  const std::size_t arrow = marks.find(kArrow, star);
  if (arrow != std::string_view::npos && arrow + kArrow.size() < marks.size()) {
    field_ = text.substr(arrow + kArrow.size());
    text = text.substr(0, arrow);
  }
  before_ = text.substr(0, star);
  after_ = text.substr(star + 1);
}

void SortPattern::look_up(CommandContext& ctx, std::string_view element, Take take) const {
  if (names_element_) return take(element);
  if (!names_keys_) return take(std::nullopt);

  TreeKey name;
  name.append(before_).append(element).append(after_);
  const ValueType type = field_.empty() ? ValueType::kString : ValueType::kHash;
  const Key key = ctx.unit().find(ctx.session().database, name, Lookup::kRead, type);
  key.exists() && key.type() == type ? read(key, take) : take(std::nullopt);
  ctx.unit().release_keys();
}

void SortPattern::read(const Key& key, Take take) const {
  if (field_.empty()) {
    const Opened<String> string(key);
    std::string scratch;
    return take(string.view(0, string.size(), scratch));
  }
  const Opened<Hash> hash(key);
  const Hash::Field field = hash.find(field_);
  field.exists() ? take(field.value()) : take(std::nullopt);
}

}  // namespace spillway
