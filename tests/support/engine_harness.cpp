#include "support/engine_harness.h"

#include <absl/strings/str_join.h>
#include <spdlog/spdlog.h>

#include <stdexcept>
#include <utility>

#include "config/load_settings.h"
#include "config/setting_table.h"
#include "storage/aof/aof_directory.h"
#include "storage/aof/incr_reader.h"

namespace spillway {

using namespace std::chrono_literals;

void TestClient::send_bytes(std::string_view bytes) {
  unsent_ += bytes;
  if (state_ == Served::kNeedsInput) resume();
}

void TestClient::resume() {
  do {
    if (state_ == Served::kNeedsInput) input.append(std::exchange(unsent_, {}));
    state_ = engine_.serve(*this);
    if (on_served) on_served();
  } while (state_ == Served::kYielded || (state_ == Served::kNeedsInput && !unsent_.empty()));
  send_replies();
}

void TestClient::send_replies() {
  if (!reading || being_served()) return;
  for (std::string_view bytes = replies.sendable(); !bytes.empty(); bytes = replies.sendable()) {
    unparsed_ += bytes;
    replies.mark_sent(bytes.size());
  }
  std::string_view rest = unparsed_;
  while (std::optional<Reply> reply = Reply::take(rest)) received.push_back(std::move(*reply));
  unparsed_.erase(0, unparsed_.size() - rest.size());
}

EngineHarness::EngineHarness(std::string_view options) : settings_(default_settings()) {
  settings_.dir = directory.path();
  start("--enable-debug-command yes --loglevel warning --fetch-threads 4 " + std::string(options));
}

void EngineHarness::start(std::string_view options) {
  const std::vector<std::string> words = words_of(options);
  for (std::size_t i = 0; i < words.size(); i += 2) {
    const Setting* const setting = find_setting(words[i].substr(2));
    if (setting == nullptr) throw std::invalid_argument(words[i] + " is no row of the settings");
    setting->set(settings_, words.at(i + 1));
  }
  spdlog::set_level(spdlog::level::warn);
  engine_ = std::make_unique<Engine>(settings_, files, clock, static_cast<Host&>(*this));
  client_ = connect();
}

void EngineHarness::request_turn() {
  const std::lock_guard lock(mutex_);
  turn_requested_ = true;
  woken_.notify_one();
}

bool EngineHarness::poll() {
  if (while_busy) while_busy();
  return true;
}

void EngineHarness::stop() {
  engine_->close();
  crash();
}

void EngineHarness::crash() {
  settings_ = engine_->settings();
  client_.reset();
  engine_.reset();
}

std::shared_ptr<TestClient> EngineHarness::connect() {
  auto client = std::make_shared<TestClient>(*engine_);
  engine_->admit(*client);
  return client;
}

void EngineHarness::run_until(const std::function<bool()>& done) {
  const Instant deadline = std::chrono::steady_clock::now() + 60s;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("the engine never got there");
    }
    if (engine_->take_turn() || done()) continue;
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, 2ms, [this] { return std::exchange(turn_requested_, false); });
  }
}

Reply EngineHarness::await_reply(TestClient& client) {
  run_until([&] { return !client.received.empty(); });
  Reply reply = std::move(client.received.front());
  client.received.pop_front();
  return reply;
}

Reply EngineHarness::run_words(const std::vector<std::string>& words) {
  client_->send_bytes(encode_request(words));
  return await_reply(*client_);
}

std::int64_t EngineHarness::metric(std::string_view name) {
  const std::shared_ptr<TestClient> asker = connect();
  asker->send("INFO storage stats persistence memory");
  return std::stoll(await_reply(*asker).field(name));
}

std::vector<std::string> EngineHarness::logged_commands() const {
  std::vector<std::string> commands;
  const AofDirectory aof(posix_file_system(), directory.path());
  const Manifest manifest = aof.manifest().value();
  for (const ManifestFile& incr : manifest.incrs) {
    IncrReader reader(aof.files(), aof.path(incr.name));
    while (const std::optional<IncrReader::Commit> commit = reader.next()) {
      std::string_view rest = commit->commands;
      while (const std::optional<Reply> command = Reply::take(rest)) {
        commands.push_back(absl::StrJoin(command->texts(), " "));
      }
    }
  }
  return commands;
}

}  // namespace spillway
