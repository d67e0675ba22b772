#include "commands/hash/field_effects.h"

#include "commands/key_effects.h"

namespace spillway {

void log_joined(CommandContext& ctx, std::initializer_list<std::string_view> start, Words rest) {
  absl::InlinedVector<std::string_view, 32> words(start);
  words.insert(words.end(), rest.begin(), rest.end());
  ctx.log_as(Words(words.data(), words.size()));
}

void announce_fields(CommandContext& ctx, std::string_view event, Words words, std::size_t step) {
  if (!ctx.unit().wants(kAnyEvent)) return;
  absl::InlinedVector<std::string_view, 16> names;
  for (std::size_t index = 0; index < words.size(); index += step) names.push_back(words[index]);
  ctx.notify(EventClass::kHash, event, ctx.args().bytes(1), Words(names.data(), names.size()));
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

void FieldExpiryChange::announce() {
  if (changed_.empty()) return;
  const std::string_view event = expiry_ ? "hexpire" : "hpersist";
  announce_edit(ctx_, EventClass::kHash, deletes_ ? "hdel" : event, ctx_.args().bytes(1),
                Words(changed_.data(), changed_.size()));
}

}  // namespace spillway
