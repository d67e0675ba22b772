#include "durability/simulated_server.h"

#include <algorithm>
#include <stdexcept>

#include "config/load_settings.h"
#include "config/setting_table.h"

namespace spillway {

using namespace std::chrono_literals;

Disk blank_disk() {
  Disk disk;
  disk.apply({.kind = DiskChange::Kind::kNewDirectory,
              .namings = {{kRootNode, "data", disk.next_node()}}});
  disk.sync_everything();
  return disk;
}

Settings simulated_settings(std::string_view options) {
  static const Settings kDefaults = default_settings();
  Settings settings = kDefaults;
  settings.dir = kDataPath;
  const std::vector<std::string> words = words_of(
      "--enable-debug-command yes --fetch-threads 2 --maxmemory 16gb " + std::string(options));
  for (std::size_t index = 0; index < words.size(); index += 2) {
    find_setting(words[index].substr(2))->set(settings, words.at(index + 1));
  }
  return settings;
}

// A replica's end of a connection. The executor moves bytes between it and the primary.
class SimulatedServer::Wire {
 public:
  std::size_t read(std::span<char> room, std::chrono::milliseconds timeout) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, timeout, [&] { return closed_ || woken_ || !inbound_.empty(); });
    if (closed_) throw NetworkError("the wire is closed");
    woken_ = false;
    const std::size_t bytes = inbound_.copy(room.data(), room.size());
    inbound_.erase(0, bytes);
    return bytes;
  }
  void write(std::string_view bytes) {
    change([&] { outbound_ += bytes; });
  }
  void wake() {
    change([&] { woken_ = true; });
  }
  void close() {
    change([&] { closed_ = true; });
  }

  void exchange_with(TestClient& client) {
    if (client.hung_up) return close();
    std::string requests;
    change([&] {
      requests.swap(outbound_);
      while (!client.replies.sendable().empty()) {
        inbound_ += client.replies.sendable();
        client.replies.mark_sent(client.replies.sendable().size());
      }
    });
    if (!requests.empty()) client.send_bytes(requests);
  }

 private:
  void change(const std::function<void()>& edit) {
    const std::lock_guard lock(mutex_);
    edit();
    if (closed_ || woken_ || !inbound_.empty()) changed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string inbound_;
  std::string outbound_;
  bool woken_ = false;
  bool closed_ = false;
};

class SimulatedServer::WireDialer final : public Dialer, public Stream {
 public:
  explicit WireDialer(std::shared_ptr<Wire> wire) : wire_(std::move(wire)) {}

  std::unique_ptr<Stream> open(bool /*tls*/) override {
    return std::make_unique<WireDialer>(wire_);
  }
  void connect(std::string /*host*/, std::uint16_t /*port*/,
               std::chrono::milliseconds /*timeout*/) override {}
  std::size_t read(std::span<char> room, std::chrono::milliseconds timeout) override {
    return wire_->read(room, timeout);
  }
  void write(std::string_view bytes, std::chrono::milliseconds /*timeout*/) override {
    wire_->write(bytes);
  }
  void interrupt() override { wire_->close(); }
  void wake() override { wire_->wake(); }

 private:
  const std::shared_ptr<Wire> wire_;
};

SimulatedServer::SimulatedServer(FileSystem& files, const Clock& clock, std::string_view options,
                                 SimulatedServer* primary)
    : primary_(primary), engine_(simulated_settings(options), files, clock, *this) {
  if (primary_ != nullptr) primary_->replica_ = this;
}

SimulatedServer::~SimulatedServer() {
  unplug();
  if (primary_ != nullptr) primary_->replica_ = nullptr;
}

std::shared_ptr<TestClient> SimulatedServer::connect() {
  auto client = std::make_shared<TestClient>(engine_);
  engine_.admit(*client);
  return client;
}

bool SimulatedServer::take_turn() {
  if (replica_ != nullptr) return replica_->take_turn();
  const bool more = primary_ != nullptr && primary_->engine_.take_turn();
  if (wire_) wire_->exchange_with(*at_primary_);
  return engine_.take_turn() || more;
}

void SimulatedServer::run_until(const std::function<bool()>& done) {
  const Instant deadline = std::chrono::steady_clock::now() + 120s;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error("the engine never got there");
    }
    if (take_turn()) continue;
    if (done()) return;
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, 1ms, [this] { return std::exchange(turn_requested_, false); });
  }
}

Reply SimulatedServer::run_words(const std::vector<std::string>& words) {
  client_->send_bytes(encode_request(words));
  run_until([&] { return !client_->received.empty(); });
  Reply reply = std::move(client_->received.front());
  client_->received.pop_front();
  return reply;
}

void SimulatedServer::request_turn() {
  const std::lock_guard lock(mutex_);
  turn_requested_ = true;
  woken_.notify_one();
}

std::unique_ptr<Dialer> SimulatedServer::dialer() {
  if (primary_ == nullptr) throw NetworkError("this server has no network");
  unplug();
  at_primary_ = primary_->connect();
  at_primary_->reading = false;
  wire_ = std::make_shared<Wire>();
  return std::make_unique<WireDialer>(wire_);
}

void SimulatedServer::unplug() {
  if (at_primary_ && !at_primary_->hung_up) primary_->engine_.forget(*at_primary_);
}

}  // namespace spillway
