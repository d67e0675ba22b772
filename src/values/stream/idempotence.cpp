#include "values/stream/idempotence.h"

namespace spillway::streams {
namespace {

struct AgedToken {
  std::string_view producer;
  Id id;
  std::string_view token;
};

AgedToken read_aged(const Record& record) {
  Unpacker value{record.value};
  return {Unpacker{record.key.substr(1)}.sized(), value.id(), value.rest};
}

}  // namespace

bool Tokens::expired(Id id) const {
  const std::chrono::seconds kept(stream_.state().token_limits.seconds);
  const std::int64_t horizon_ms = to_unix_ms(now_ - kept);
  return horizon_ms > 0 && id.ms <= static_cast<std::uint64_t>(horizon_ms);
}

std::optional<Id> Tokens::find(std::string_view producer, std::string_view token) const {
  const Cursor found = tree().find(pack(Tag::kToken, Sized{producer}, token));
  if (!found.valid()) return std::nullopt;
  const Id id = Unpacker{found.value()}.id();
  if (expired(id)) return std::nullopt;
  return id;
}

void Tokens::add(std::string_view producer, std::string_view token, Id id) {
  const TreeKey key = pack(Tag::kToken, Sized{producer}, token);
  const TreeKey own = pack(Tag::kTokenByAge, Sized{producer});
  if (const Cursor old = tree().find(key); old.valid()) {
    Unpacker value{old.value()};
    value.id();
    tree().erase(pack(own, value.number()));
  }
  stream_.change_state([](State& state) {
    state.uses_tokens = true;
    ++state.tokens_added;
    ++state.last_serial;
  });
  const std::uint64_t serial = stream_.state().last_serial;
  tree().put({key, pack(id, serial)});
  tree().put({pack(own, serial), pack(id, token)});
  if (count_within(tree(), own) > stream_.state().token_limits.count) erase_at(tree().seek(own));
  sweep();
}

void Tokens::erase_at(const Cursor& by_age) {
  const AgedToken aged = read_aged(by_age.record());
  const TreeKey key = pack(Tag::kToken, Sized{aged.producer}, aged.token);
  tree().erase(by_age);
  tree().erase(key);
}

// Each add clears up to two expired tokens of any producer, so those who have left leave no trace.
void Tokens::sweep() {
  constexpr std::uint64_t kScatter = 0x9e3779b97f4a7c15;
  const TreeKey prefix = pack(Tag::kTokenByAge);
  const std::uint64_t count = count_within(tree(), prefix);
  const std::uint64_t offset = (stream_.state().last_serial * kScatter >> 16) % count;
  for (std::uint64_t looks = 0; looks < 2; ++looks) {
    const Cursor by_age = tree().at(tree().rank_of(prefix) + offset);
    if (!is_within(by_age, prefix) || !expired(read_aged(by_age.record()).id)) return;
    erase_at(by_age);
  }
}

void Tokens::set_limits(TokenLimits limits) {
  erase_within(tree(), pack(Tag::kToken));
  erase_within(tree(), pack(Tag::kTokenByAge));
  stream_.change_state([&](State& state) {
    state.uses_tokens = true;
    state.token_limits = limits;
  });
}

void Tokens::for_each_producer(
    absl::FunctionRef<void(std::string_view producer, std::uint64_t tokens)> visit) const {
  const TreeKey prefix = pack(Tag::kTokenByAge);
  for (TreeKey from = prefix;;) {
    const Cursor first = tree().seek(from);
    if (!is_within(first, prefix)) return;
    const std::string_view producer = read_aged(first.record()).producer;
    std::uint64_t tokens = 0;
    for_each_token(producer, [&](std::string_view /*token*/, Id /*id*/) { ++tokens; });
    if (tokens > 0) visit(producer, tokens);
    from = key_after_all(pack(prefix, Sized{producer}));
  }
}

void Tokens::for_each_token(std::string_view producer,
                            absl::FunctionRef<void(std::string_view token, Id id)> visit) const {
  visit_within(tree(), pack(Tag::kTokenByAge, Sized{producer}), {},
               [&](std::string_view /*serial*/, std::string_view packed) {
                 Unpacker value{packed};
                 if (const Id id = value.id(); !expired(id)) visit(value.rest, id);
                 return true;
               });
}

}  // namespace spillway::streams
