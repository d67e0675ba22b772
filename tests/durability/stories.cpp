#include "durability/stories.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "durability/judge.h"
#include "durability/operator.h"
#include "engine/import/import.h"
#include "storage/backup/create_backup.h"
#include "storage/file/whole_files.h"

namespace spillway {
namespace {

constexpr const char* kSmall = " --maxmemory 1mb";
const OnBytes kIgnoreBytes = [](std::uint64_t /*bytes*/) {};

// Every chore, a kill and a stop, from an empty directory on.
Story serving(const std::string& options, const std::string& fsync, std::uint64_t seed,
              std::size_t units) {
  const auto workload = std::make_shared<const Workload>(seed, units, units * 17 / 20 - 1);
  const auto run = [=](SimulatedFileSystem& files) {
    Operator operate(files, *workload, seed);
    const auto part = [units](std::size_t twentieths) { return units * twentieths / 20; };
    operate.start(options + fsync + (seed % 2 == 0 ? kSmall : ""));
    operate.play_to(part(1));
    for (std::size_t next = 2; next <= 14; ++next) {
      if (next % 5 == 0) operate.wait_for_sync();
      operate.checkpoint(part(next));
      if (next == 4 || next == 12) operate.spill();
    }
    operate.rewrite_base(part(15));
    operate.save(part(16));
    operate.await_compaction();
    operate.checkpoint(part(16));
    operate.play_to(part(17));
    operate.kill();
    operate.start(options + fsync + kSmall);
    operate.rewrite_base(part(18));
    operate.save(part(19));
    operate.play_to(part(20));
    operate.stop();
  };
  return {.before = blank_disk(), .states = workload->states, .options = options, .run = run};
}

ImportJob import_job(FileSystem& files, const Clock& clock) {
  return {.files = files, .clock = clock, .settings = simulated_settings(kSmall), .replace = true};
}

void restore_newest(FileSystem& files, const Clock& clock) {
  const Vault vault(files, kVaultPath, Vault::Access::kRead);
  const BackupRecord& backup = vault.backup(vault.last_id());
  import_store(
      import_job(files, clock),
      [&](const std::string& path) { vault.stores().restore(backup, path); },
      vault.logs().verify_commits(backup, backup.store.position, std::nullopt));
}

// Returns the id of its newest backup.
std::uint64_t require_sound_vault(FileSystem& files) {
  const Vault vault(files, kVaultPath, Vault::Access::kRead);
  for (const auto& [id, fault] : vault.unreadable()) require(false, fault);
  Verdicts verdicts;
  for (const BackupRecord& backup : vault.backups()) {
    for (const Vault::Fault& fault : vault.verify(backup, verdicts, kIgnoreBytes)) {
      require(false, fault.text);
    }
  }
  return vault.last_id();
}

// Three backups of a running server, of which the first is pruned.
Story backups(std::uint64_t seed, std::size_t units) {
  const auto workload = std::make_shared<const Workload>(seed, units / 2);
  const std::size_t gap = units / 6;
  const auto run = [=](SimulatedFileSystem& files) {
    Operator operate(files, *workload, seed);
    operate.start("");
    for (std::size_t id = 1; id <= 3; ++id) {
      operate.play_to(id * gap - gap / 2);
      id == 3 ? operate.rewrite_base(id * gap) : operate.checkpoint(id * gap);
      operate.back_up();
    }
    operate.stop();
  };
  const auto check_vault = [=](const Disk& disk, const Promises& promises) {
    SimulatedFileSystem files(disk);
    const bool made = files.exists(std::string(kVaultPath) + "/spillway.vault");
    const std::uint64_t newest = made ? require_sound_vault(files) : 0;
    require(newest >= promises.backup, "a backup that was reported as made is gone");
    if (newest == 0) return;
    SimulatedClock clock;
    clock.unix_ms = workload->states[promises.sent].now_ms;
    restore_newest(files, clock);
    {
      SimulatedServer restored(files, clock, "");
      require_one_of(restored, clock, {&workload->states[newest * gap], 1});
    }
    StillDirectory source(files, kDataPath);
    Vault vault(files, kVaultPath, Vault::Access::kChange);
    create_backup(source, vault, {.time = clock.now(), .on_bytes = kIgnoreBytes});
    require_sound_vault(files);
  };
  return {
      .before = blank_disk(), .states = workload->states, .run = run, .check_more = check_vault};
}

// A server takes over a dump. Then each other way of building a directory replaces its data.
Story imports(std::uint64_t seed, std::size_t units) {
  const Workload workload(seed, units / 2, units / 2 - 1);
  const std::string source = "/simulated/source";
  SimulatedFileSystem made(blank_disk());
  {
    Operator operate(made, workload, seed);
    operate.start("");
    operate.play_to(units / 4);
    operate.server().run("SAVE");
    operate.rewrite_base(units / 3);
    operate.play_to(units / 2);
    operate.back_up();
    operate.stop();
  }
  made.rename(kDataPath, source);
  made.create_directory(kDataPath);
  copy_file(made, *made.open(source + "/dump.rdb", OpenMode::kRead),
            std::string(kDataPath) + "/dump.rdb");

  const State& logged = workload.states.back();
  State dumped = workload.states[units / 4];
  dumped.now_ms = logged.now_ms;
  const auto run = [source, now_ms = logged.now_ms](SimulatedFileSystem& files) {
    SimulatedClock clock;
    clock.unix_ms = now_ms;
    files.enter("import");
    SimulatedServer(files, clock, "").close();
    std::size_t state = 0;
    const auto replace = [&](const std::function<void()>& import) {
      files.promise({.durable = state, .acknowledged = state, .sent = state + 1});
      import();
      ++state;
      files.promise({.durable = state, .acknowledged = state, .sent = state});
    };
    const ImportJob job = import_job(files, clock);
    replace([&] { import_aof(job, locate_aof(files, source)); });
    rebuild_store(job);
    replace([&] { import_rdb(job, source + "/dump.rdb"); });
    replace([&] { restore_newest(files, clock); });
  };
  Disk before = made.disk();
  before.sync_everything();
  return {.before = before, .states = {dumped, logged, dumped, logged}, .run = run};
}

// A server with data of its own becomes a replica, while its primary takes writes.
Story full_sync(const std::string& options, std::uint64_t seed, std::size_t units) {
  struct Primary {
    Primary(std::uint64_t seed, std::size_t units)
        : workload(seed, units), operate(files, workload, seed) {}
    const Workload workload;
    SimulatedFileSystem files{blank_disk()};
    Operator operate;
    std::atomic<bool> finished = false;
  };
  const auto primary = std::make_shared<Primary>(seed, units / 2);
  const std::size_t own = units / 10;
  const std::size_t synced = units / 4;
  SimulatedFileSystem made(blank_disk());
  {
    Operator operate(made, primary->workload, seed);
    operate.start("");
    operate.play_to(own);
    operate.stop();
  }
  std::vector<State> states = primary->workload.states;
  std::fill_n(states.begin(), synced, primary->workload.states[own]);
  primary->operate.start("");
  primary->operate.play_to(synced);

  const auto run = [=](SimulatedFileSystem& files) {
    Player& player = primary->operate.player();
    SimulatedClock& clock = primary->operate.clock();
    Promises promises{.settled = true};
    player.on_progress = [&] {
      promises.sent = player.sent();
      files.promise(promises);
    };
    player.on_progress();
    files.enter("recovery");
    SimulatedServer replica(files, clock, options + kSmall, &primary->operate.server());
    files.enter("full sync");
    replica.run("REPLICAOF primary 1");
    player.play(units / 20);
    await_info(replica, "master_link_status", "up", files, clock);
    promises.durable = promises.acknowledged = synced;
    player.on_progress();
    while (!player.done()) {
      player.play(units / 20);
      if (files.fails != nullptr || !player.play_and_wait("WAITAOF 0 1 0")) continue;
      promises.durable = promises.acknowledged = player.shown();
      player.on_progress();
    }
    player.await_replies();
    await_info(replica, "aof_rewrite_in_progress", "0", files, clock);
    primary->finished = true;
  };
  // It must know where in the stream its data is.
  const auto check_catching_up = [=](const Disk& disk, const Promises& /*promises*/) {
    if (!primary->finished) return;
    SimulatedFileSystem files(disk);
    SimulatedServer& leader = primary->operate.server();
    SimulatedClock& clock = primary->operate.clock();
    SimulatedServer replica(files, clock, options + " --replicaof 'primary 1'", &leader);
    await_info(replica, "master_link_status", "up", files, clock);
    replica.run_until([&] {
      return replica.run("INFO replication").field("slave_repl_offset") ==
             leader.run("INFO replication").field("master_repl_offset");
    });
    require_one_of(replica, clock, {&primary->workload.states.back(), 1});
  };
  return {made.disk(), states, options, run, check_catching_up};
}

}  // namespace

const std::array<Plot, 8> kPlots = {{
    {"Defaults", std::bind_front(serving, "", "")},
    {"AppendonlyNo", std::bind_front(serving, "--appendonly no", "")},
    {"Everysec", std::bind_front(serving, "", "--appendfsync everysec")},
    {"AppendfsyncNo", std::bind_front(serving, "", "--appendfsync no")},
    {"Backups", backups},
    {"Imports", imports},
    {"FullSync", std::bind_front(full_sync, "")},
    {"FullSyncAppendonlyNo", std::bind_front(full_sync, "--appendonly no")},
}};

Story perform(Story story) {
  SimulatedFileSystem files(story.before);
  files.sync_time = std::chrono::microseconds(100);
  story.run(files);
  story.journal = files.journal();
  return story;
}

}  // namespace spillway
