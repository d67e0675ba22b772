#pragma once

#include <absl/functional/function_ref.h>

#include <optional>
#include <string_view>

#include "commands/command_context.h"

namespace spillway {

// What follows BY or GET: "#" for the element itself, or the name of a string in which the element
// replaces the first "*". With "->field" after that, it names a field of a hash.
class SortPattern {
 public:
  using Take = absl::FunctionRef<void(std::optional<std::string_view>)>;

  // `text` must outlive it.
  explicit SortPattern(std::string_view text);

  bool names_keys() const { return names_keys_; }
  // Hands over what it names for `element`, or nothing if that is missing or of another type.
  // It lets go of all keys.
  void look_up(CommandContext& ctx, std::string_view element, Take take) const;

 private:
  void read(const Key& key, Take take) const;

  bool names_element_ = false;
  bool names_keys_ = false;
  std::string_view before_;
  std::string_view after_;
  // Empty for a string.
  std::string_view field_;
};

}  // namespace spillway
