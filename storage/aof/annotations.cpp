#include "storage/aof/annotations.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <iterator>
#include <limits>

#include "spillway/hash.h"
#include "spillway/text.h"

namespace spillway {
namespace {

// Each annotation is a prefix, decimal numbers each followed by a blank, and a checksum of those.
template <std::size_t kCount>
std::string format_line(std::string_view prefix, const std::array<std::uint64_t, kCount>& numbers,
                        std::uint64_t seed) {
  std::string line = fmt::format("{}{} ", prefix, fmt::join(numbers, " "));
  fmt::format_to(std::back_inserter(line), "{:016x}\r\n", hash_bytes(line, seed));
  return line;
}

template <std::size_t kCount>
std::optional<std::array<std::uint64_t, kCount>> read_numbers(std::string_view bytes,
                                                              std::string_view prefix) {
  if (!bytes.starts_with(prefix)) return std::nullopt;
  bytes = bytes.substr(prefix.size(), kAnnotationBytesMax);
  std::array<std::uint64_t, kCount> numbers{};
  for (std::uint64_t& number : numbers) {
    const auto [stop, error] = std::from_chars(bytes.data(), bytes.data() + bytes.size(), number);
    bytes.remove_prefix(static_cast<std::size_t>(stop - bytes.data()));
    if (error != std::errc() || !bytes.starts_with(' ')) return std::nullopt;
    bytes.remove_prefix(1);
  }
  return numbers;
}

template <std::size_t kCount>
std::optional<std::array<std::uint64_t, kCount>> parse_line(std::string_view bytes,
                                                            std::string_view prefix,
                                                            std::uint64_t seed) {
  const auto numbers = read_numbers<kCount>(bytes, prefix);
  if (!numbers || !bytes.starts_with(format_line(prefix, *numbers, seed))) return std::nullopt;
  return numbers;
}

}  // namespace

std::optional<UnixMillis> parse_unix_seconds(std::string_view text) {
  const std::int64_t seconds = parse_integer(text).value_or(0);
  if (seconds <= 0 || seconds > std::numeric_limits<std::int64_t>::max() / 1000)
    return std::nullopt;
  return from_unix_ms(1000 * seconds);
}

std::string IncrHeader::format() const {
  return format_line<4>(kPrefix, {kFormatVersion, lineage, sequence, salt}, 0);
}

std::optional<IncrHeader> IncrHeader::parse(std::string_view bytes, std::string_view path) {
  // A later format may change everything after its version.
  try {
    if (const auto version = read_numbers<1>(bytes, kPrefix)) {
      check_format_version(version->front(), path);
    }
  } catch (const StorageError& error) {
    throw StorageError(fmt::format(
        "{}. If none did, the file is damaged: restore the directory from a backup", error.what()));
  }
  const auto numbers = parse_line<4>(bytes, kPrefix, 0);
  if (!numbers) return std::nullopt;
  return IncrHeader{.lineage = (*numbers)[1], .sequence = (*numbers)[2], .salt = (*numbers)[3]};
}

std::string CommitTrailer::format(std::uint64_t salt, std::uint64_t offset) const {
  return format_line<6>(kPrefix,
                        {number, static_cast<std::uint64_t>(to_unix_ms(time)), payload_bytes,
                         payload_checksum, synced_bytes, last ? 1U : 0U},
                        salt + offset);
}

std::optional<CommitTrailer> CommitTrailer::parse(std::string_view bytes, std::uint64_t salt,
                                                  std::uint64_t offset) {
  const auto numbers = parse_line<6>(bytes, kPrefix, salt + offset);
  if (!numbers) return std::nullopt;
  return CommitTrailer{.number = (*numbers)[0],
                       .time = from_unix_ms(static_cast<std::int64_t>((*numbers)[1])),
                       .payload_bytes = (*numbers)[2],
                       .payload_checksum = (*numbers)[3],
                       .synced_bytes = (*numbers)[4],
                       .last = (*numbers)[5] != 0};
}

}  // namespace spillway
