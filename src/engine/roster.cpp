#include "engine/roster.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <utility>

#include "commands/access/access_control.h"
#include "commands/client/client_description.h"
#include "commands/sessions.h"

namespace spillway {
namespace {

Client& client_of(const Session& session) { return static_cast<Client&>(*session.link); }

}  // namespace

void Roster::add(Client& client) {
  Session& session = client.session;
  client.roster_ = this;
  session.id = ++last_id_;
  session.created_at = session.active_at = parts_.services.clock.now();
  parts_.services.sessions->by_id[session.id] = &session;
  parts_.services.access->greet(session);
  ++parts_.statistics.connections;
  limit_output(client);
}

void Roster::remove(Client& client) {
  if (std::exchange(client.roster_, nullptr) == nullptr) return;
  client.session.closing = true;
  client.session.end_transaction();
  parts_.services.forget(client.session);
  parts_.services.sessions->by_id.erase(client.session.id);
  parts_.executor.forget(client);
}

void Roster::remove_all() {
  const auto& sessions = parts_.services.sessions->by_id;
  while (!sessions.empty()) remove(*client_of(*sessions.begin()->second).shared_from_this());
}

void Roster::dismiss(Client& client) {
  client.session.closing = true;
  if (!client.being_served_) dismissed_.push_back(client.shared_from_this());
}

void Roster::close_dismissed() {
  for (const std::shared_ptr<Client>& client : std::exchange(dismissed_, {})) {
    remove(*client);
    client->hang_up();
  }
}

void Roster::limit_output(Client& client) {
  // Redis has this much in a buffer that it does not count. A stranger gets no more.
  constexpr std::uint64_t kFreeBytes = 16 * kKiB;
  const Session& session = client.session;
  if (parts_.services.settings.maxmemory_clients != 0 && !session.no_evict && !session.closing &&
      counted_bytes(client) > memory_limit()) [[unlikely]] {
    return evict(client);
  }
  const OutputLimit& limit =
      parts_.services.settings.client_output_limits[static_cast<std::size_t>(class_of(session))];
  client.replies.unsent_bytes_max = limit.hard_bytes;
  const std::uint64_t unsent = client.replies.unsent_bytes() + client.later_pushes_.size();
  if (unsent <= kFreeBytes && !client.replies.overflowed()) {
    return client.over_soft_limit_since_.reset();
  }

  bool over =
      (limit.hard_bytes != 0 && (client.replies.overflowed() || unsent >= limit.hard_bytes)) ||
      (!session.authenticated && !parts_.services.access->open_to_all());
  if (limit.soft_bytes != 0 && unsent >= limit.soft_bytes) {
    const UnixMillis now = parts_.services.clock.now();
    const UnixMillis since = client.over_soft_limit_since_.value_or(now);
    client.over_soft_limit_since_ = since;
    over = over || std::cmp_greater((now - since) / std::chrono::seconds(1), limit.soft_seconds);
  } else {
    client.over_soft_limit_since_.reset();
  }
  if (!over || (session.closing && client.replies.overflowed())) return;
  ++parts_.statistics.output_limit_disconnections;
  drop(client, "its unread replies exceed client-output-buffer-limit");
}

void Roster::patrol() {
  const UnixMillis now = parts_.services.clock.now();
  for (const auto& [id, session] : parts_.services.sessions->by_id) {
    Client& client = client_of(*session);
    limit_output(client);
    // One that is slow to send a request or to take a reply is not idle.
    const std::uint64_t bytes = session->received_bytes + session->sent_bytes;
    if (std::exchange(client.patrolled_bytes_, bytes) != bytes) session->active_at = now;
    if (idle_too_long(client, now)) dismiss(client);
  }
  limit_memory();
}

void Roster::drop(Client& client, std::string_view reason) {
  spdlog::warn("Closing client {}: {}", client.session.id, reason);
  client.replies.abandon();
  dismiss(client);
}

bool Roster::idle_too_long(const Client& client, UnixMillis now) const {
  const std::chrono::seconds timeout(parts_.services.settings.timeout_seconds);
  const Session& session = client.session;
  const bool waits = session.role != Role::kNormal || session.subscriptions > 0 ||
                     client.blocked_ || client.paused_ || client.next_ < client.batch_.size() ||
                     client.awaits_commit_;
  return timeout.count() > 0 && !waits && now - session.active_at > timeout;
}

std::size_t Roster::memory_limit() const {
  const std::int64_t setting = parts_.services.settings.maxmemory_clients;
  return std::max(setting > 0
                      ? static_cast<std::size_t>(setting)
                      : parts_.budget.total_bytes() / 100 * static_cast<std::size_t>(-setting),
                  128 * kKiB);
}

std::size_t Roster::counted_bytes(const Client& client) const {
  const Session& session = client.session;
  const ReplyQueue& replies = client.replies;
  if (session.role == Role::kReplica || session.role == Role::kPrimary || replies.overflowed()) {
    return 0;
  }
  // Replies in a file count too, or one that never reads would never be evicted.
  const std::uint64_t spooled =
      replies.unsent_bytes() -
      std::min<std::uint64_t>(replies.unsent_bytes(), replies.memory_bytes());
  return client_memory_bytes(parts_.services, session) + spooled;
}

void Roster::limit_memory() {
  if (parts_.services.settings.maxmemory_clients == 0) return;
  const std::size_t limit = memory_limit();
  std::size_t total = 0;
  std::vector<std::pair<std::size_t, Client*>> candidates;
  for (const auto& [id, session] : parts_.services.sessions->by_id) {
    const std::size_t bytes = counted_bytes(client_of(*session));
    total += bytes;
    if (bytes > 0 && !session->no_evict) candidates.emplace_back(bytes, &client_of(*session));
  }
  if (total <= limit) return;
  std::ranges::sort(candidates, std::greater());
  for (const auto& [bytes, client] : candidates) {
    if (total <= limit) return;
    total -= bytes;
    evict(*client);
  }
}

void Roster::evict(Client& client) {
  ++parts_.statistics.evicted_clients;
  drop(client, "it is the largest, and together they exceed maxmemory-clients");
}

}  // namespace spillway
