#include "commands/client/tracking.h"

#include <algorithm>
#include <utility>

#include "spillway/resp/reply_buffer.h"

namespace spillway {

std::size_t Tracking::Tracker::memory_bytes() const {
  constexpr std::size_t kPrefixBytes = 256;
  std::size_t bytes = 0;
  for (const std::string& prefix : prefixes) bytes += kPrefixBytes + 2 * prefix.size();
  return bytes;
}

void Tracking::enable(Session& session, Tracker tracker, Watches& watches) {
  for (const std::string& prefix : tracker.prefixes) prefixes_[prefix].clients.insert(session.id);
  trackers_[session.id] = std::move(tracker);
  session.tracking = true;
  watches_ = &watches;
  watches_->observer = this;
}

void Tracking::disable(Session& session) {
  if (!std::exchange(session.tracking, false)) return;
  for (const std::string& prefix : trackers_[session.id].prefixes) {
    prefixes_[prefix].clients.erase(session.id);
    if (prefixes_[prefix].clients.empty()) prefixes_.erase(prefix);
  }
  trackers_.erase(session.id);
  if (!trackers_.empty()) return;
  watches_->observer = nullptr;
  readers_ = {};
  items_ = 0;
}

Tracking::Tracker* Tracking::find(const Session& session) {
  return session.tracking ? &trackers_[session.id] : nullptr;
}

void Tracking::note_command(const Session& session, const CommandSpec& spec, const Arguments& args,
                            Origin origin) {
  Tracker& tracker = trackers_[session.id];
  const bool caches =
      tracker.mode != Mode::kBroadcast && tracker.excepted == (tracker.mode == Mode::kOptIn);
  if (origin == Origin::kClient && !session.transaction && !spec.name.starts_with("client|")) {
    tracker.excepted = false;
  }
  // A script's own commands say what it has read.
  if (!caches || !spec.has(Flag::kReadOnly) || has_any(spec.acl, Acl::kScripting)) return;
  spec.for_each_key(args, [&](std::size_t index) {
    auto& readers = readers_[std::string(args.bytes(index))];
    if (std::ranges::binary_search(readers, session.id)) return;
    readers.push_back(session.id);
    std::rotate(std::upper_bound(readers.begin(), readers.end() - 1, session.id), readers.end() - 1,
                readers.end());
    ++items_;
  });
}

void Tracking::tick() {
  for (auto& [name, prefix] : prefixes_) {
    if (!prefix.changed.empty()) broadcast(prefix);
  }
  const std::uint64_t limit = settings_.tracking_table_max_keys;
  if (limit == 0 || readers_.size() <= limit) return;
  // Finding the first key takes a walk, so it is done seldom.
  const std::uint64_t goal = limit - limit / 128;
  for (auto key = readers_.begin(); readers_.size() > goal;) tell_readers(key++, 0);
}

void Tracking::note_change(std::string_view name) {
  const std::uint64_t changer = sessions_.running != nullptr ? sessions_.running->id : 0;
  for (auto& [start, prefix] : prefixes_) {
    if (!name.starts_with(start)) continue;
    std::uint64_t& noted = prefix.changed.emplace(name, changer).first->second;
    if (noted != changer) noted = 0;
  }
  const auto key = readers_.find(absl::string_view(name.data(), name.size()));
  if (key != readers_.end()) tell_readers(key, changer);
}

void Tracking::note_replacement() {
  for (const auto& [id, tracker] : trackers_) invalidate(id, {});
  readers_ = {};
  items_ = 0;
}

void Tracking::tell_readers(Readers::iterator key, std::uint64_t changer) {
  const std::string_view name = key->first;
  for (const std::uint64_t id : key->second) {
    const auto tracker = trackers_.find(id);
    if (tracker == trackers_.end() || tracker->second.mode == Mode::kBroadcast) continue;
    if (id != changer || !tracker->second.no_loop) invalidate(id, {&name, 1});
  }
  items_ -= key->second.size();
  readers_.erase(key);
}

void Tracking::broadcast(Prefix& prefix) {
  for (const std::uint64_t id : prefix.clients) {
    std::vector<std::string_view> names;
    for (const auto& [name, changer] : prefix.changed) {
      if (changer != id || !trackers_[id].no_loop) names.push_back(name);
    }
    if (!names.empty()) invalidate(id, names);
  }
  prefix.changed.clear();
}

void Tracking::invalidate(std::uint64_t client, std::span<const std::string_view> names) {
  Tracker& tracker = trackers_.find(client)->second;
  const Session* listener = sessions_.find(tracker.redirect != 0 ? tracker.redirect : client);
  tracker.redirect_broken = listener == nullptr;
  if (tracker.redirect_broken) listener = sessions_.find(client);

  resp::ReplyBuffer message;
  resp::ReplyWriter writer(message);
  writer.set_protocol(listener->link->protocol());
  if (writer.resp3()) {
    writer.push(2);
    writer.bulk(tracker.redirect_broken ? "tracking-redir-broken" : "invalidate");
  } else if (listener->id != client && listener->subscriptions > 0) {
    writer.push(3);
    writer.bulk("message");
    writer.bulk("__redis__:invalidate");
  } else {
    return;
  }
  if (tracker.redirect_broken) {
    writer.count(tracker.redirect);
  } else if (names.empty()) {
    writer.null();
  } else {
    writer.array(names.size());
    for (const std::string_view name : names) writer.bulk(name);
  }
  listener->link->push(message.tail.view());
}

}  // namespace spillway
