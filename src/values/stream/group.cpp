#include "values/stream/group.h"

namespace spillway::streams {
namespace {

std::uint64_t to_number(UnixMillis time) { return static_cast<std::uint64_t>(to_unix_ms(time)); }
UnixMillis to_time(std::uint64_t number) { return from_unix_ms(static_cast<std::int64_t>(number)); }

Consumer read_consumer(std::string_view name, std::string_view value) {
  Unpacker parts{value};
  Consumer consumer = {pack(name), parts.number(), to_time(parts.number()), std::nullopt};
  if (!parts.rest.empty()) consumer.active = to_time(parts.number());
  return consumer;
}

Pending read_pending(Id id, std::string_view value) {
  Unpacker parts{value};
  return {id, parts.number(), to_time(parts.number()), parts.number(), parts.number()};
}

std::uint64_t take_number(Stream& stream) {
  stream.change_state([](State& state) { ++state.last_number; });
  return stream.state().last_number;
}

// A visitor that keeps the first entry and stops.
auto keep_first(std::optional<Pending>& first) {
  return [&first](const Pending& pending) {
    first = pending;
    return false;
  };
}

}  // namespace

std::uint64_t Group::count(Stream& stream) {
  return count_within(stream.tree(), pack(Tag::kGroup));
}

Group Group::read(Stream& stream, const Record& record) {
  Group group(stream, record.key.substr(1));
  Unpacker parts{record.value};
  group.number_ = parts.number();
  group.indexed_by_age_ = parts.number() != 0;
  group.position_.last_id = parts.id();
  if (!parts.rest.empty()) group.position_.entries_read = parts.number();
  return group;
}

void Group::save() {
  TreeKey value = pack(number_, std::uint64_t{indexed_by_age_}, position_.last_id);
  if (position_.entries_read) value.number(*position_.entries_read);
  tree().put({pack(Tag::kGroup, name()), value});
}

std::optional<Group> Group::find(Stream& stream, std::string_view name) {
  const Cursor found = stream.tree().find(pack(Tag::kGroup, name));
  if (!found.valid()) return std::nullopt;
  return read(stream, found.record());
}

std::optional<Group> Group::seek(Stream& stream, std::string_view key) {
  const Cursor found = stream.tree().seek(key);
  if (!is_within(found, pack(Tag::kGroup))) return std::nullopt;
  return read(stream, found.record());
}

std::optional<Group> Group::next() const {
  return seek(*stream_, pack(Tag::kGroup, name()).byte('\0'));
}

void Group::create(Stream& stream, std::string_view name, Position position) {
  Group group(stream, name);
  group.number_ = take_number(stream);
  group.move_to(position);
}

void Group::destroy() {
  tree().erase(pack(Tag::kGroup, name()));
  for (const Tag tag : {Tag::kConsumer, Tag::kConsumerName, Tag::kPending, Tag::kPendingByOwner,
                        Tag::kPendingByAge}) {
    erase_within(tree(), pack(tag, number_));
  }
}

void Group::move_to(Position position) {
  position_ = position;
  save();
}

std::uint64_t Group::consumer_count() const {
  return count_within(tree(), pack(Tag::kConsumer, number_));
}

std::optional<Consumer> Group::find_consumer(std::string_view name) const {
  const Cursor found = tree().find(pack(Tag::kConsumer, number_, name));
  if (!found.valid()) return std::nullopt;
  return read_consumer(name, found.value());
}

TreeKey Group::owner_name(const Pending& pending) const {
  if (pending.released()) return {};
  return pack(tree().find(pack(Tag::kConsumerName, number_, pending.owner)).value());
}

void Group::for_each_consumer(absl::FunctionRef<void(const Consumer&)> visit) const {
  visit_within(tree(), pack(Tag::kConsumer, number_), {},
               [&](std::string_view name, std::string_view value) {
                 visit(read_consumer(name, value));
                 return true;
               });
}

Consumer Group::create_consumer(std::string_view name, UnixMillis now) {
  Consumer consumer = {pack(name), take_number(*stream_), now, std::nullopt};
  tree().put({pack(Tag::kConsumerName, number_, consumer.number), name});
  save(consumer);
  return consumer;
}

void Group::save(const Consumer& consumer) {
  TreeKey value = pack(consumer.number, to_number(consumer.seen));
  if (consumer.active) value.number(to_number(*consumer.active));
  tree().put({pack(Tag::kConsumer, number_, consumer.name), value});
}

void Group::erase(const Consumer& consumer) {
  while (const std::optional<Pending> pending = seek_pending(consumer, kZeroId)) {
    acknowledge(pending->id);
  }
  tree().erase(pack(Tag::kConsumer, number_, consumer.name));
  tree().erase(pack(Tag::kConsumerName, number_, consumer.number));
}

std::uint64_t Group::pending_count() const {
  return count_within(tree(), pack(Tag::kPending, number_));
}

std::uint64_t Group::pending_count(const Consumer& owner) const {
  return count_within(tree(), pack(Tag::kPendingByOwner, number_, owner.number));
}

std::uint64_t Group::released_count() const {
  return count_within(tree(), pack(Tag::kPendingByAge, number_, std::uint64_t{0}));
}

std::optional<Pending> Group::find_pending(Id id) const {
  const Cursor found = tree().find(pack(Tag::kPending, number_, id));
  if (!found.valid()) return std::nullopt;
  return read_pending(id, found.value());
}

std::optional<Pending> Group::seek_pending(Id from) const {
  std::optional<Pending> first;
  visit_pending(from, keep_first(first));
  return first;
}

std::optional<Pending> Group::seek_pending(const Consumer& owner, Id from) const {
  std::optional<Pending> first;
  visit_pending(owner, from, keep_first(first));
  return first;
}

Id Group::last_pending_id() const {
  const TreeKey prefix = pack(Tag::kPending, number_);
  const Cursor last = tree().seek_before(key_after_all(prefix));
  return Unpacker{last.key().substr(std::string_view(prefix).size())}.id();
}

void Group::visit_pending(Id from, VisitPending visit) const {
  visit_within(tree(), pack(Tag::kPending, number_), pack(from),
               [&](std::string_view id, std::string_view value) {
                 return visit(read_pending(Unpacker{id}.id(), value));
               });
}

void Group::visit_pending(const Consumer& owner, Id from, VisitPending visit) const {
  visit_within(tree(), pack(Tag::kPendingByOwner, number_, owner.number), pack(from),
               [&](std::string_view id, std::string_view /*value*/) {
                 return visit(find_pending(Unpacker{id}.id()).value());
               });
}

TreeKey Group::age_key(const Pending& pending) {
  return pack(pending.released() ? 0 : 1 + to_number(pending.delivered), pending.serial);
}

void Group::visit_by_age(const std::optional<Pending>& after, VisitPending visit) const {
  TreeKey from;
  if (after) from.append(age_key(*after)).byte('\0');
  visit_within(tree(), pack(Tag::kPendingByAge, number_), from,
               [&](std::string_view /*age*/, std::string_view id) {
                 return visit(find_pending(Unpacker{id}.id()).value());
               });
}

void Group::index_by_age() {
  if (indexed_by_age_) return;
  for (std::optional<Id> from = kZeroId; from;) {
    const std::optional<Pending> pending = seek_pending(*from);
    if (!pending) break;
    tree().put({pack(Tag::kPendingByAge, number_, age_key(*pending)), pack(pending->id)});
    from = pending->id.successor();
  }
  indexed_by_age_ = true;
  save();
}

void Group::put(Pending pending) {
  pending.serial = stream_->state().last_serial + 1;
  const TreeKey key = pack(Tag::kPending, number_, pending.id);
  const TreeKey value =
      pack(pending.owner, to_number(pending.delivered), pending.deliveries, pending.serial);
  if (const Cursor place = tree().find(key); place.valid()) {
    const Pending replaced = read_pending(pending.id, place.value());
    tree().replace(place, {key, value});
    unindex(replaced);
  } else {
    tree().insert(place, {key, value});
  }
  if (!pending.released()) {
    tree().put({pack(Tag::kPendingByOwner, number_, pending.owner, pending.id), {}});
  }
  if (pending.released() || indexed_by_age_) {
    tree().put({pack(Tag::kPendingByAge, number_, age_key(pending)), pack(pending.id)});
  }
  stream_->change_state([](State& state) { ++state.last_serial; });
}

bool Group::acknowledge(Id id) {
  const Cursor place = tree().find(pack(Tag::kPending, number_, id));
  if (!place.valid()) return false;
  const Pending pending = read_pending(id, place.value());
  tree().erase(place);
  unindex(pending);
  return true;
}

void Group::unindex(const Pending& pending) {
  if (!pending.released()) {
    tree().erase(pack(Tag::kPendingByOwner, number_, pending.owner, pending.id));
  }
  if (pending.released() || indexed_by_age_) {
    tree().erase(pack(Tag::kPendingByAge, number_, age_key(pending)));
  }
}

}  // namespace spillway::streams
