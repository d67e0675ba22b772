#include "commands/hash/field_effects.h"

namespace spillway {

void log_joined(CommandContext& ctx, std::initializer_list<std::string_view> start, Words rest) {
  absl::InlinedVector<std::string_view, 32> words(start);
  words.insert(words.end(), rest.begin(), rest.end());
  ctx.log_as(Words(words.data(), words.size()));
}

bool FieldExpiryChange::apply(Hash& hash, const Hash::Field& field) {
  if (!field.exists() || (!deletes_ && !expiry_ && !field.expiry())) return false;
  deletes_ ? hash.erase(field) : hash.set_expiry(field, expiry_);
  changed_.push_back(field.name);
  return true;
}

void FieldExpiryChange::log() {
  if (changed_.empty()) return;
  const std::string_view key = ctx_.args().bytes(1);
  const Words names(changed_.data(), changed_.size());
  if (deletes_) return log_joined(ctx_, {"HDEL", key}, names);
  const Decimal count(names.size());
  if (!expiry_) return log_joined(ctx_, {"HPERSIST", key, "FIELDS", count}, names);
  log_joined(ctx_, {"HPEXPIREAT", key, to_decimal(to_unix_ms(*expiry_)), "FIELDS", count}, names);
}

}  // namespace spillway
