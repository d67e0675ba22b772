#include "storage/aof/manifest.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "spillway/error.h"
#include "spillway/text.h"

namespace spillway {
namespace {

using namespace std::string_view_literals;

// Returns what is wrong with the line, if anything.
std::optional<std::string_view> add_line(Manifest& manifest, std::string_view line) {
  // Zeros in the place of lines would read as a blank one, and their files would be left out.
  if (line.find('\0') != std::string_view::npos) return "it holds a zero byte";
  if (line.starts_with('#')) return std::nullopt;
  const std::optional<std::vector<std::string>> words = split_words(line);
  if (!words) return "its quotes are unbalanced";
  if (words->empty()) return std::nullopt;
  if (words->size() % 2 != 0) return "a key has no value";

  std::map<std::string, std::string> fields;
  for (std::size_t i = 0; i < words->size(); i += 2)
    fields[to_lower((*words)[i])] = (*words)[i + 1];
  const std::optional<std::int64_t> sequence = parse_integer(fields["seq"]);
  if (!sequence || *sequence <= 0) return "it has no valid seq";
  const ManifestFile file{fields["file"], static_cast<std::uint64_t>(*sequence)};
  if (file.name.empty() || file.name.find_first_of("/\0"sv) != std::string::npos) {
    return "it has no plain file name";
  }

  const std::string& type = fields["type"];
  if (type == "b") {
    if (manifest.base) return "it names a second base file";
    manifest.base = file;
  } else if (type == "i") {
    if (!manifest.incrs.empty() && manifest.incrs.back().sequence >= file.sequence) {
      return "the incr files are out of order";
    }
    manifest.incrs.push_back(file);
  } else if (type != "h") {
    return "its type is not b, i or h";
  }
  return std::nullopt;
}

}  // namespace

Manifest Manifest::parse(std::string_view text, std::string_view path) {
  Manifest manifest;
  std::size_t number = 0;
  const std::vector<std::string> lines = absl::StrSplit(std::string(text), '\n');
  for (const std::string& line : lines) {
    ++number;
    if (const std::optional<std::string_view> fault = add_line(manifest, line)) {
      throw StorageError(
          fmt::format("{} is damaged at line {}: {}. {}", path, number, *fault, kWayBack));
    }
  }
  return manifest;
}

std::string Manifest::format() const {
  std::string text;
  const auto add = [&](const ManifestFile& file, char type) {
    text += fmt::format("file {} seq {} type {}\n", file.name, file.sequence, type);
  };
  if (base) add(*base, 'b');
  for (const ManifestFile& incr : incrs) add(incr, 'i');
  return text;
}

bool Manifest::lists(std::string_view name) const {
  return (base && base->name == name) ||
         std::ranges::find(incrs, name, &ManifestFile::name) != incrs.end();
}

}  // namespace spillway
