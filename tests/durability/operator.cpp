#include "durability/operator.h"

#include <fmt/core.h>

#include "spillway/error.h"
#include "storage/backup/create_backup.h"

namespace spillway {

using namespace std::chrono_literals;

Operator::Operator(SimulatedFileSystem& files, const Workload& workload, std::uint64_t seed)
    : files_(files), player_(workload, clock_, seed) {
  player_.on_progress = [this] { note_progress(); };
  player_.cautious = files.fails != nullptr;
}

void Operator::start(std::string_view options) {
  files_.enter(promises_.settled ? "recovery" : "first start");
  server_.emplace(files_, clock_, options);
  player_.attach(*server_);
  files_.enter("executor");
  syncs_replies_ = simulated_settings(options).appendfsync == FsyncPolicy::kAlways;
  promises_.settled = true;
  promises_.durable = player_.shown();
  note_progress();
}

void Operator::stop() {
  player_.await_replies();
  files_.enter("stop");
  server_->close();
  promises_.durable = player_.shown();
  note_progress();
  kill();
}

void Operator::kill() {
  player_.await_replies();
  player_.detach();
  server_.reset();
}

// One starts when writes seem to have paused.
void Operator::checkpoint(std::size_t end) {
  server_->take_turn();
  clock_.skip(4s);
  server_->take_turn();
  play_to(end);
  await("checkpoint_in_progress");
}

void Operator::rewrite_base(std::size_t end) {
  await("aof_rewrite_in_progress");
  order("BGREWRITEAOF");
  play_to(end);
  await("aof_rewrite_in_progress");
}

void Operator::save(std::size_t end) {
  order("BGSAVE");
  play_to(end);
  await("rdb_bgsave_in_progress");
  promises_.dump_saved |= order("INFO persistence").field("rdb_last_bgsave_status") == "ok";
  note_progress();
}

void Operator::spill() {
  const std::size_t checkpointed = player_.shown();
  order("DEBUG SPILL");
  promises_.durable = std::max(promises_.durable, checkpointed);
  note_progress();
}

void Operator::wait_for_sync() {
  if (player_.play_and_wait("WAITAOF 1 0 0")) promises_.durable = player_.shown();
  note_progress();
}

void Operator::await_compaction() {
  server_->run_until([&] {
    return files_.has_failed() || files_.has_step([](const Step& step) {
      const bool compacts = step.thread == "rocksdb:low" || step.thread == "store-keeper";
      return compacts && step.operation == "remove" && step.file == "N.sst";
    });
  });
}

void Operator::back_up() {
  player_.await_replies();
  const std::shared_ptr<TestClient> pinner = server_->connect();
  pinner->send("PINFILES");
  server_->run_until([&] { return !pinner->received.empty(); });
  const Reply& pinned = pinner->received.front();
  if (pinned.is_error()) throw StorageError(pinned.text);

  files_.enter("backup");
  const OnBytes ignore = [](std::uint64_t /*bytes*/) {};
  StillDirectory source(files_, fmt::format("{}/{}", kDataPath, pinned.elements.at(1).text));
  Vault vault(files_, kVaultPath, Vault::Access::kCreate);
  const auto log_end = static_cast<std::uint64_t>(pinned.elements.at(2).number());
  promises_.backup =
      create_backup(source, vault, {.time = clock_.now(), .log_end = log_end, .on_bytes = ignore})
          .id;
  note_progress();
  vault.prune(2, ignore);
  files_.enter("executor");
  server_->run_words({"CLIENT", "KILL", "ID", std::to_string(pinner->session.id)});
}

void Operator::note_progress() {
  promises_.sent = player_.sent();
  promises_.acknowledged = player_.shown();
  if (syncs_replies_) promises_.durable = player_.shown();
  files_.promise(promises_);
}

Reply Operator::order(std::string_view command) {
  Reply reply = server_->run(command);
  if (reply.is_error()) throw StorageError(reply.text);
  return reply;
}

void Operator::await(std::string_view field) { await_info(*server_, field, "0", files_, clock_); }

void await_info(SimulatedServer& server, std::string_view field, std::string_view value,
                const SimulatedFileSystem& files, SimulatedClock& clock) {
  server.run_until([&] {
    if (files.has_failed()) clock.skip(1s);
    const Reply info = server.run("INFO persistence storage replication");
    return !info.is_error() && info.field(field) == value;
  });
}

}  // namespace spillway
