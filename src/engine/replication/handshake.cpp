#include "engine/replication/handshake.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <string>
#include <vector>

#include "spillway/text.h"

namespace spillway {
namespace {

constexpr std::size_t kIdBytes = 40;

[[noreturn]] void refuse(std::string_view request, std::string_view reply) {
  throw NetworkError(fmt::format("it answers {} with {}", request, quote(reply.substr(0, 200))));
}

std::string ask(PrimaryConnection& primary, const std::vector<std::string_view>& words) {
  primary.send(words);
  return primary.read_line();
}

void introduce(PrimaryConnection& primary, const Settings& settings) {
  if (!settings.masterauth.empty()) {
    std::vector<std::string_view> words = {"AUTH", settings.masteruser, settings.masterauth};
    if (settings.masteruser.empty()) words.erase(words.begin() + 1);
    // Only the code, since the rest of an error may repeat the password.
    const std::string reply = ask(primary, words);
    if (!reply.starts_with('+')) refuse("AUTH", reply.substr(0, reply.find(' ')));
  }
  const std::uint16_t own_port =
      settings.tls_replication && settings.tls_port != 0 ? settings.tls_port : settings.port;
  const std::uint16_t port =
      settings.replica_announce_port != 0 ? settings.replica_announce_port : own_port;
  // A primary may not know one of these, which is no harm.
  ask(primary, {"REPLCONF", "listening-port", std::to_string(port)});
  if (!settings.replica_announce_ip.empty()) {
    ask(primary, {"REPLCONF", "ip-address", settings.replica_announce_ip});
  }
  ask(primary, {"REPLCONF", "capa", "eof", "capa", "psync2", "capa", "spillway"});
  // Valkey would else choose a format that cannot hold the expiry of a field.
  ask(primary, {"REPLCONF", "version", "9.0.0"});
}

// Its end is known by its size, or by a mark after which nothing comes until we acknowledge.
std::unique_ptr<File> receive_file(PrimaryConnection& primary, FileSystem& files,
                                   const std::string& directory) {
  const std::string header = primary.read_line();
  const std::string mark = header.starts_with("$EOF:") ? header.substr(5) : "";
  const std::int64_t size = parse_integer(header.substr(1)).value_or(-1);
  if (!header.starts_with('$') || (size < 0 && mark.size() != kIdBytes)) refuse("PSYNC", header);
  const auto expected = static_cast<std::uint64_t>(size);
  primary.progress.file_bytes = mark.empty() ? expected : 0;

  std::unique_ptr<File> file = files.open(directory, OpenMode::kAnonymous);
  std::uint64_t room = 0;
  for (std::uint64_t written = 0;; primary.receive()) {
    const std::string_view input = primary.input.view();
    const std::size_t bytes =
        std::min(input.size() - std::min(input.size(), mark.size()), expected - written);
    const bool ended = mark.empty() ? written + bytes == expected : input.ends_with(mark);
    if (written + bytes > room) {
      // Sorting and storing its keys each take as much again, and the log must never find the disk
      // full.
      const std::uint64_t free = files.free_bytes(directory);
      if (free < 2 * written + 128 * kMiB)
        throw StorageError("the disk is short of room for a full sync");
      room = written + 32 * kMiB;
    }
    file->write(written, input.substr(0, bytes));
    primary.input.consume(bytes + (ended ? mark.size() : 0));
    primary.progress.received_file_bytes = written += bytes;
    if (ended) return file;
  }
}

bool is_id(std::string_view text) {
  return text.size() == kIdBytes &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isxdigit(c) != 0; });
}

}  // namespace

Agreement shake_hands(PrimaryConnection& primary, const Offer& offer, FileSystem& files) {
  primary.connect(offer.settings.replicaof->host, offer.settings.replicaof->port);
  introduce(primary, offer.settings);

  const ReplicationPoint& known = offer.known;
  const std::string next = std::to_string(known.offset + 1);
  std::vector<std::string_view> request = {"PSYNC", known.id, next};
  if (known.id.empty()) request = {"PSYNC", "?", "-1"};
  if (offer.hands_over) request.emplace_back("FAILOVER");
  const std::string reply = ask(primary, request);
  const std::vector<std::string> words = split_words(reply).value_or(std::vector<std::string>());
  if (!known.id.empty() && reply == "+CONTINUE") return {known};
  if (words.size() < 2 || !is_id(words[1])) refuse("PSYNC", reply);
  if (!known.id.empty() && words[0] == "+CONTINUE")
    return {{words[1], known.offset, known.database}};

  const std::int64_t offset = words.size() == 3 ? parse_integer(words[2]).value_or(-1) : -1;
  if (words[0] != "+FULLRESYNC" || offset < 0) refuse("PSYNC", reply);
  primary.progress.receiving_file = true;
  return {{words[1], static_cast<std::uint64_t>(offset)},
          receive_file(primary, files, offer.settings.dir)};
}

}  // namespace spillway
