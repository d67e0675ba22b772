#include "engine/import/store_builder.h"

#include <algorithm>
#include <chrono>

#include "engine/components.h"
#include "engine/control.h"
#include "engine/log_runner.h"

namespace spillway {
namespace {

// However much memory there is, so that the writing of the store overlaps the reading of the
// source.
constexpr double kCheckpointBytesMax = 96 * kMiB;

StoreState open_state(Store& store) {
  std::optional<StoreState> state = store.read_state();
  if (!state) return {.position_seed = random_seed()};
  drop_early_pages(store, *state);
  state->replication = {};
  return *state;
}

}  // namespace

Settings without_users(Settings settings) {
  settings.aclfile.clear();
  settings.users.clear();
  settings.renamed_commands.clear();
  return settings;
}

StoreBuilder::StoreBuilder(const ImportJob& job, const std::string& directory)
    : clock_(job.clock),
      settings_(without_users(job.settings)),
      control_(make_control(no_server_)),
      services_(settings_, clock_, job.files, *control_),
      store_(job.files, directory, MemoryBudget::kCacheBytesMin),
      opening_state_(open_state(store_)) {
  // Each new key is looked for, and one that the filter cannot rule out costs a read.
  databases_.ledger().cold_names.limit_bytes(budget_.total_bytes() / 8);
  // Which keys stay in memory hardly matters here, so no time goes on choosing them.
  Settings hasty = settings_;
  hasty.maxmemory_samples = 1;
  databases_.configure(hasty);
  databases_.ledger().usage.set_time(clock_.now());
  databases_.await_checkpoint = [this] { land_checkpoint(); };
}

StoreBuilder::~StoreBuilder() {
  writer_.stop();
  readers_.stop();
}

void StoreBuilder::keep_within_memory() {
  const Ledger& ledger = databases_.ledger();
  const double room = kDirtyShareMax * static_cast<double>(databases_.resident_limit());
  if (static_cast<double>(ledger.dirty_bytes + ledger.sealed_bytes) > room ||
      (written_.valid() &&
       written_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)) {
    land_checkpoint();
  }
  if (!written_.valid() && static_cast<double>(ledger.dirty_bytes) >
                               std::min(kCheckpointLoad * room, kCheckpointBytesMax)) {
    start_checkpoint();
  }
  relieve_memory(databases_, budget_, clock_.instant());
}

StoreState StoreBuilder::finish(Lineage lineage, const LogPosition& position) {
  land_checkpoint();
  checkpoint_ = databases_.seal();
  checkpoint_.state.lineage = lineage;
  checkpoint_.state.log_position = position;
  write_checkpoint(checkpoint_, store_, readers_);
  databases_.land(checkpoint_);
  return checkpoint_.state;
}

void StoreBuilder::start_checkpoint() {
  checkpoint_ = databases_.seal();
  written_ = writer_.run([this] { write_checkpoint(checkpoint_, store_, readers_); });
}

void StoreBuilder::land_checkpoint() {
  if (!written_.valid()) return;
  written_.get();
  databases_.land(checkpoint_);
  fit_cache();
}

}  // namespace spillway
