#include "engine/blocked_clients.h"

namespace spillway {

void BlockedClients::add(Client& client, const CommandSpec& spec, const Arguments& args,
                         Wait wait) {
  if (wait.words.empty()) wait.words.assign(args.words().begin(), args.words().end());
  if (wait.deadline) deadlines_.emplace(*wait.deadline, &client);
  Waiter& waiter = waiters_[&client] = {{&spec, std::move(wait)}, client.shared_from_this()};
  if (waiter.wait.polled) polled_.insert(&waiter);
  set_retry(waiter, waiter.wait.retry_at);
  for (const std::string_view name :
       args.words().subspan(waiter.wait.first_key, waiter.wait.key_count)) {
    const KeyName key(client.session.database, name);
    const auto found = queues_.try_emplace(key, watches_, key, static_cast<Watcher&>(*this)).first;
    Queue& queue = found->second;
    if (!queue.waiters.empty() && queue.waiters.back() == &waiter) continue;
    waiter.places.emplace_back(found, queue.waiters.insert(queue.waiters.end(), &waiter));
    queue.waiting_for_any_change += waiter.wait.on_any_change ? 1 : 0;
  }
}

void BlockedClients::remove(const Client& client) {
  const auto found = waiters_.find(&client);
  if (found == waiters_.end()) return;
  Waiter& waiter = found->second;
  set_retry(waiter, std::nullopt);
  polled_.erase(&waiter);
  for (const auto& [queue, place] : waiter.places) {
    queue->second.waiters.erase(place);
    queue->second.waiting_for_any_change -= waiter.wait.on_any_change ? 1 : 0;
    if (queue->second.waiters.empty()) queues_.erase(queue);
  }
  if (waiter.wait.deadline) deadlines_.erase({*waiter.wait.deadline, &client});
  waiters_.erase(found);
}

std::size_t BlockedClients::keys_awaiting_any_change() const {
  std::size_t count = 0;
  for (const auto& [key, queue] : queues_) count += queue.waiting_for_any_change > 0 ? 1 : 0;
  return count;
}

void BlockedClients::note_time(UnixMillis now) {
  while (!retries_.empty() && retries_.begin()->first <= now) {
    Waiter& waiter = *retries_.begin()->second;
    set_retry(waiter, std::nullopt);
    for (const auto& [queue, place] : waiter.places) changed_.push_back(queue->first);
  }
}

void BlockedClients::serve(TypeOf type_of, Retry retry) {
  while (any_key_changed()) {
    for (const KeyName& key : std::exchange(changed_, {})) serve_key(key, type_of, retry);
  }
}

void BlockedClients::poll(Retry retry) {
  for (auto next = polled_.begin(); next != polled_.end();) {
    const Waiter& waiter = **next++;
    const std::vector<std::string_view> words(waiter.wait.words.begin(), waiter.wait.words.end());
    if (!retry(*waiter.client, *waiter.spec, Arguments(words))) remove(*waiter.client);
  }
}

const BlockedClients::Request* BlockedClients::find(const Client& client) const {
  const auto found = waiters_.find(&client);
  return found != waiters_.end() ? &found->second : nullptr;
}

Client* BlockedClients::timed_out(UnixMillis now) const {
  if (deadlines_.empty() || deadlines_.begin()->first >= now) return nullptr;
  return waiters_.at(deadlines_.begin()->second).client.get();
}

void BlockedClients::note_change(std::uint32_t database, std::string_view name,
                                 Audience /*audience*/) {
  if (!changed_.empty() && changed_.back().first == database && changed_.back().second == name)
    return;
  changed_.emplace_back(database, name);
}

void BlockedClients::set_retry(Waiter& waiter, std::optional<UnixMillis> time) {
  if (waiter.wait.retry_at) retries_.erase({*waiter.wait.retry_at, &waiter});
  waiter.wait.retry_at = time;
  if (time) retries_.emplace(*time, &waiter);
}

void BlockedClients::serve_key(const KeyName& key, TypeOf type_of, Retry retry) {
  const auto found = queues_.find(key);
  if (found == queues_.end()) return;
  Queue& queue = found->second;
  auto next = queue.waiters.begin();
  // The queue goes with its last waiter.
  for (std::size_t left = queue.waiters.size(); left > 0; --left) {
    Waiter& waiter = **next++;
    const std::optional<ValueType> type = type_of(key.first, key.second);
    if (!type && queue.waiting_for_any_change == 0) return;
    if (type != waiter.wait.type && !waiter.wait.on_any_change) continue;

    const std::size_t changes = changed_.size();
    const std::vector<std::string_view> words(waiter.wait.words.begin(), waiter.wait.words.end());
    if (const std::optional<Wait> again = retry(*waiter.client, *waiter.spec, Arguments(words))) {
      set_retry(waiter, again->retry_at);
      // It has at most left word of its visit, which serves nobody.
      changed_.resize(changes);
    } else {
      remove(*waiter.client);
    }
  }
}

}  // namespace spillway
