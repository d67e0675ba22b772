#include "commands/pubsub/channels.h"

#include "keyspace/entry_table.h"
#include "spillway/glob.h"
#include "spillway/resp/encoding.h"

namespace spillway {

std::size_t Channels::Hash::operator()(std::string_view name) const {
  return HashedName(name).hash;
}

void Channels::subscribe(Session& session, Topic topic, std::string_view name) {
  const bool first = sessions_.empty();
  Subscriptions& own = sessions_[&session];
  if (!own.of(topic).emplace(name).second) return;
  own.name_bytes += name.size();
  table(topic)[std::string(name)].insert(&session);
  ++session.subscriptions;
  if (first) on_change_();
}

void Channels::unsubscribe(Session& session, Topic topic, std::string_view name) {
  const auto found = table(topic).find(name);
  if (found == table(topic).end() || found->second.erase(&session) == 0) return;
  Subscriptions& own = sessions_[&session];
  own.name_bytes -= name.size();
  own.of(topic).erase(found->first);
  if (found->second.empty()) table(topic).erase(found);
  if (--session.subscriptions > 0) return;
  sessions_.erase(&session);
  if (sessions_.empty()) on_change_();
}

void Channels::forget(Session& session) {
  for (const Topic topic : {Topic::kChannel, Topic::kPattern, Topic::kShardChannel}) {
    const Names names = names_of(session, topic);
    for (const std::string& name : names) unsubscribe(session, topic, name);
  }
}

std::size_t Channels::publish(Topic topic, std::string_view channel, std::string_view message) {
  std::size_t sent = 0;
  if (const auto found = table(topic).find(channel); found != table(topic).end()) {
    const std::string_view kind = topic == Topic::kChannel ? "message" : "smessage";
    sent += deliver(found->second, std::array{kind, channel, message});
  }
  if (topic != Topic::kChannel) return sent;
  for (const auto& [pattern, subscribers] : table(Topic::kPattern)) {
    if (!glob_matches(pattern, channel)) continue;
    sent += deliver(subscribers,
                    std::array<std::string_view, 4>{"pmessage", pattern, channel, message});
  }
  return sent;
}

const Channels::Names& Channels::names_of(const Session& session, Topic topic) const {
  static const Names none;
  const auto found = sessions_.find(&session);
  return found != sessions_.end() ? found->second.names[static_cast<std::size_t>(topic)] : none;
}

std::size_t Channels::memory_bytes(const Session& session) const {
  constexpr std::size_t kSubscriptionBytes = 160;
  if (session.subscriptions == 0) return 0;
  // Each name is kept with its session, and in the table.
  return 2 * sessions_.find(&session)->second.name_bytes +
         session.subscriptions * kSubscriptionBytes;
}

void Channels::visit(Topic topic, absl::FunctionRef<void(std::string_view)> take) const {
  for (const auto& [name, subscribers] : table(topic)) take(name);
}

std::size_t Channels::subscribers(Topic topic, std::string_view name) const {
  const auto found = table(topic).find(name);
  return found != table(topic).end() ? found->second.size() : 0;
}

std::size_t Channels::deliver(const Subscribers& subscribers,
                              std::span<const std::string_view> words) {
  encoded_.clear();
  resp::append_command(encoded_, words);
  *encoded_.data() = '>';
  for (Session* session : subscribers) session->link->push(encoded_.view());
  if (encoded_.capacity() > kMiB) encoded_ = {};
  return subscribers.size();
}

}  // namespace spillway
