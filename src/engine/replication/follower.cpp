#include "engine/replication/follower.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <utility>

namespace spillway {

using namespace std::chrono_literals;

bool Follower::advance(Instant now) {
  try {
    return step(now);
  } catch (const RdbError& error) {
    note_failure(error.what(), Instant::max());
  } catch (const StorageError& error) {
    note_failure(error.what(), now + 10s);
  }
  return false;
}

Follower::Stage Follower::stage() const {
  if (!link_) return retry_at_ == Instant::max() ? Stage::kGaveUp : Stage::kWaits;
  if (applier_) return Stage::kFollows;
  if (link_->progress().receiving_file) return Stage::kSyncs;
  return link_->progress().connected ? Stage::kShakesHands : Stage::kConnects;
}

bool Follower::step(Instant now) {
  constexpr std::size_t kUnappliedBytesMax = kMiB;
  if (!link_ && now < retry_at_) return false;
  if (!link_) {
    link_ = std::make_unique<PrimaryLink>(
        parts_.host.dialer(),
        Offer{parts_.services.settings, history_.point(), std::exchange(hands_over_, false)},
        parts_.services.files, parts_.mailbox);
  }

  // While the data loads, the stream piles up on our disk and not in the primary's memory.
  PrimaryLink::News news =
      link_->take(!applier_ || inbox_.end() - fed_offset_ < kUnappliedBytesMax);
  if (news.agreement) agree(std::move(*news.agreement));
  if (news.failure) link_failure_ = std::move(news.failure);
  inbox_.append(news.stream.view());
  inbox_.trim(fed_offset_);
  if (inbox_.start() > fed_offset_)
    throw StorageError("the disk has no room for the primary's stream");
  if (sync_) return load();

  const bool more = applier_ && apply();
  if (applier_) up_until_ = now;
  if (applier_ && applier_->fault) {
    parts_.replicas.drop_all("we no longer follow our own primary");
    note_failure(*applier_->fault, Instant::max());
  } else if (applier_ && applier_->session.closing) {
    note_failure("we have closed the link", now);
  } else if (link_failure_ && !more && (!applier_ || applier_->state == Served::kNeedsInput)) {
    note_failure(*link_failure_, applier_ ? now + 100ms : now + 1s);
  } else if (applier_) {
    report();
  }
  return more;
}

void Follower::agree(Agreement agreement) {
  agreed_ = true;
  inbox_.reset(fed_offset_ = agreement.point.offset);
  if (agreement.file) {
    spdlog::info("Loading {} bytes of the primary's data", agreement.file->size());
    sync_ = std::make_unique<FullSync>(parts_.sync, std::move(agreement));
    return;
  }
  spdlog::info("Following the primary on from offset {}", history_.offset());
  if (agreement.point.id != history_.id()) {
    history_.branch(agreement.point.id);
    parts_.replicas.drop_all("it must learn the new name of our history");
  }
  start_applying();
}

bool Follower::load() {
  if (const auto refusal = parts_.gate.refusal(/*grows_data=*/true)) throw StorageError(*refusal);
  if (!parts_.gate.open()) return false;
  if (!sync_->advance()) {
    parts_.sync.databases.spill(parts_.sync.databases.excess_bytes());
    return sync_->reading();
  }
  parts_.replicas.drop_all("our data is being replaced");
  spdlog::info("Following the primary, with its {} keys in place of ours", sync_->publish());
  sync_.reset();
  start_applying();
  return true;
}

void Follower::start_applying() {
  applier_ = std::make_shared<Applier>(parts_.room, history_);
  parts_.roster.add(*applier_);
  Session& session = applier_->session;
  const Endpoint& primary = *parts_.services.settings.replicaof;
  session.address = fmt::format("{}:{}", primary.host, primary.port);
  session.role = Role::kPrimary;
  session.user = nullptr;
  session.authenticated = true;
  session.reply_mode = ReplyMode::kOff;
  session.database = history_.point().database;
  failure_.clear();
  acknowledge();
}

bool Follower::apply() {
  Applier& applier = *applier_;
  if (applier.session.closing) return false;
  if (applier.state == Served::kNeedsInput) {
    if (fed_offset_ == inbox_.end()) return false;
    const std::size_t bytes = inbox_.read(fed_offset_, inbox_.end(), applier.input);
    fed_offset_ += bytes;
    applier.session.received_bytes += bytes;
  } else if (applier.state != Served::kYielded) {
    return false;
  }
  applier.state = parts_.scheduler.serve(applier);
  if (applier.state != Served::kNeedsInput) return applier.state == Served::kYielded;
  if (applier.input.empty() && applier.input.capacity() > kMiB) applier.input = {};
  return fed_offset_ < inbox_.end();
}

// Only what would survive a kill is acknowledged.
void Follower::report() {
  const std::uint64_t released = history_.offset_through(parts_.committer.released());
  const std::uint64_t synced = history_.offset_through(parts_.committer.synced());
  // Each step is told, since newer questions may keep the last one from ever being reached.
  const auto answers = [this](Answer& answer, std::uint64_t offset) {
    const bool news = std::exchange(answer.offset, offset) != offset || offset >= asked_offset_;
    return std::exchange(answer.owed, answer.owed && offset < asked_offset_) && news;
  };
  const bool due = answers(released_, released);
  const bool due_durably = answers(synced_, synced);
  if (synced_.owed) parts_.committer.sync_soon();
  link_->report(released, synced, due || due_durably);
}

void Follower::disconnect() {
  link_.reset();
  link_failure_.reset();
  sync_.reset();
  if (applier_) parts_.roster.remove(*std::exchange(applier_, nullptr));
  inbox_.reset(fed_offset_ = 0);
}

void Follower::note_failure(std::string reason, Instant retry_at) {
  retry_at_ = retry_at;
  if (retry_at == Instant::max()) {
    spdlog::error("Replication has stopped, until REPLICAOF is sent again: {}", reason);
  } else if (reason != failure_) {
    spdlog::warn("No link to the primary: {}", reason);
  }
  failure_ = std::move(reason);
  disconnect();
}

}  // namespace spillway
