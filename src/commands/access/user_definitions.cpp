#include "commands/access/user_definitions.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "commands/access/rule.h"
#include "config/directives.h"
#include "config/setting.h"
#include "spillway/byte_buffer.h"
#include "spillway/error.h"
#include "storage/file/shared_file.h"

namespace spillway {
namespace {

constexpr std::size_t kFileBytesMax = 64 * kMiB;

std::filesystem::path acl_path(const Settings& settings) {
  return std::filesystem::path(settings.dir) / settings.aclfile;
}

std::string read_text(FileSystem& files, const std::string& path) {
  try {
    const std::unique_ptr<File> file = files.open(path, OpenMode::kRead);
    if (file->size() > kFileBytesMax) {
      throw SettingError(fmt::format("{}: larger than {} MiB", quote(path), kFileBytesMax / kMiB));
    }
    std::string text(file->size(), '\0');
    text.resize(file->read(0, text));
    return text;
  } catch (const StorageError& error) {
    throw SettingError(fmt::format("Error loading ACLs: {}", error.what()));
  }
}

// Unlike a config file, it has no quoting.
std::vector<ConfigLine> read_acl_file(const Settings& settings, FileSystem& files) {
  const std::string text = read_text(files, acl_path(settings));
  std::vector<ConfigLine> lines;
  std::size_t number = 0;
  for (const std::string_view whole : split_lines(without_byte_order_mark(text))) {
    ++number;
    const std::vector<std::string_view> words =
        split_at_blanks(whole.substr(0, whole.find_first_of("\r\n")));
    if (words.empty() || words.front().starts_with('#')) continue;
    ConfigLine& line = lines.emplace_back();
    line.place = fmt::format("{}, line {}", quote(settings.aclfile), number);
    if (!equals_ignoring_case(words.front(), "user")) {
      throw SettingError(line.place + ": should start with user keyword followed by the username");
    }
    line.words.assign(words.begin() + 1, words.end());
  }
  return lines;
}

// Any other rule may be a password, or the part of one that follows a blank.
std::string explain(const RuleError& error) {
  const bool names_command = error.rule.find_first_of("+-") == 0;
  return names_command ? fmt::format("{}: {}", quote(error.rule), error.what()) : error.what();
}

void define(Users& users, ConfigLine line, DefaultChannels channels) {
  const auto refuse = [&](std::string_view cause) {
    throw SettingError(fmt::format("{}: {}", line.place, cause));
  };
  if (line.words.empty() || line.words.front().empty()) refuse("the user has no name");
  const std::string& name = line.words.front();
  if (!is_one_word(name)) refuse("Usernames can't contain spaces or null characters");
  if (users.contains(name)) refuse(fmt::format("Duplicate user '{}' found", name));

  std::vector<std::string_view> rules;
  for (std::string& rule : std::span(line.words).subspan(1)) {
    if (rule.starts_with('#')) absl::AsciiStrToLower(&rule);
    rules.emplace_back(rule);
  }
  try {
    users.emplace(name, std::make_shared<User>(name, channels))
        .first->second->apply(rules, channels);
  } catch (const RuleError& error) {
    refuse(explain(error));
  }
}

}  // namespace

User implied_default_user(const Settings& settings) {
  constexpr std::string_view kRules[] = {"on", "~*", "&*", "+@all"};
  User user(kDefaultUser, DefaultChannels::kAll);
  user.apply(kRules, DefaultChannels::kAll);
  user.set_only_password(settings.requirepass);
  return user;
}

Users read_users(const Settings& settings, FileSystem& files) {
  const bool has_file = !settings.aclfile.empty();
  if (has_file && !settings.users.empty()) {
    throw SettingError(settings.users.front().place +
                       ": users are defined either here or in the aclfile, and not in both");
  }
  Users users;
  for (const ConfigLine& line : has_file ? read_acl_file(settings, files) : settings.users) {
    define(users, line, settings.acl_pubsub_default);
  }
  users.try_emplace(std::string(kDefaultUser),
                    std::make_shared<User>(implied_default_user(settings)));
  return users;
}

void write_acl_file(const Users& users, const Settings& settings, FileSystem& files) {
  std::string text;
  for (const auto& [name, user] : users) text.append(acl_file_line(*user)).push_back('\n');
  replace_shared_file(files, acl_path(settings), text);
}

std::string acl_file_line(const User& user) { return absl::StrJoin(user.definition(), " "); }

std::string config_file_line(const User& user) {
  const auto needs_quotes = [](char c) {
    return c == '"' || c == '\'' || !absl::ascii_isgraph(static_cast<unsigned char>(c));
  };
  return absl::StrJoin(user.definition(), " ", [&](std::string* line, const std::string& word) {
    line->append(std::ranges::any_of(word, needs_quotes) ? quote(word) : word);
  });
}

}  // namespace spillway
