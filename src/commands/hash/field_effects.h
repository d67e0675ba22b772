#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <initializer_list>
#include <string_view>

#include "commands/hash/hash_access.h"

namespace spillway {

// Logs one command that has the words of `start`, and then those of `rest`.
void log_joined(CommandContext& ctx, std::initializer_list<std::string_view> start, Words rest);

// Announces an edit of the command's hash. Every `step`th word names a field.
void announce_fields(CommandContext& ctx, std::string_view event, Words words,
                     std::size_t step = 1);

// Gives fields of the command's hash one expiry, or none.
class FieldExpiryChange {
 public:
  // As a time that has always passed, even during replay.
  struct Deletion {};

  FieldExpiryChange(CommandContext& ctx, Expiry expiry)
      : ctx_(ctx), expiry_(expiry), deletes_(expiry && ctx.unit().has_passed(*expiry)) {}
  FieldExpiryChange(CommandContext& ctx, Deletion /*tag*/) : ctx_(ctx), deletes_(true) {}

  bool deletes() const { return deletes_; }
  // Tells whether there was anything to do.
  bool apply(Hash& hash, const Hash::Field& field);
  // Logs what was done in its plainest form.
  void log();
  void announce();

 private:
  CommandContext& ctx_;
  Expiry expiry_;
  bool deletes_;
  absl::InlinedVector<std::string_view, 16> changed_;
};

}  // namespace spillway
