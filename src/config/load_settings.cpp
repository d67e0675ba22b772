#include "config/load_settings.h"

#include <fmt/format.h>
#include <glob.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "config/directives.h"
#include "config/modules.h"
#include "config/setting_table.h"
#include "config/unused_types.h"
#include "spillway/text.h"

namespace spillway {
namespace {

namespace fs = std::filesystem;

constexpr int kIncludeDepthMax = 16;

// A name with wildcards stands for the files that match, in order, and there may be none.
std::vector<fs::path> expand(const fs::path& directory, const std::string& name) {
  const fs::path base = directory == "." ? "" : directory;
  if (name.find_first_of("*?[") == std::string::npos) return {base / name};
  std::string literal_base;
  for (const char c : base.native()) {
    if (std::string_view("*?[\\").find(c) != std::string_view::npos) literal_base += '\\';
    literal_base += c;
  }
  glob_t matches{};
  ::glob((fs::path(literal_base) / name).c_str(), 0, nullptr, &matches);
  std::vector<fs::path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  ::globfree(&matches);
  return paths;
}

std::string value_of(const Directive& directive, bool several_words) {
  std::vector<std::string> values(directive.words.begin() + 1, directive.words.end());
  if (!several_words && values.size() != 1) directive.refuse("wrong number of arguments");
  if (several_words && values.size() == 1) {
    // The whole list may come as one word, with quoting of its own.
    const std::optional<std::vector<std::string>> inner = split_words(values.front());
    if (!inner) directive.refuse("unbalanced quotes");
    values = *inner;
  }
  return fmt::to_string(fmt::join(values, " "));
}

ConfigLine line_of(const Directive& directive) {
  return {.words = {directive.words.begin() + 1, directive.words.end()}, .place = directive.place};
}

class Loader {
 public:
  // A relative name starts from the `dir` read so far, because Redis has entered it by then.
  void load_files(const std::string& name, const std::string& named_at, int depth) {
    for (const fs::path& path : expand(settings_.dir, name)) {
      std::ifstream file(path);
      const std::string source = quote(path.native());
      if (!file) {
        throw SettingError(fmt::format("{}: cannot open the config file {}: {}", named_at, source,
                                       std::generic_category().message(errno)));
      }
      load(parse_directives(read_text(file, source), source), depth);
    }
  }

  void load(const std::vector<Directive>& directives, int depth) {
    for (const Directive& directive : directives) {
      const std::string name = to_lower(directive.words.front());
      const std::size_t values = directive.words.size() - 1;
      if (name == "include") {
        if (depth == kIncludeDepthMax) {
          directive.refuse(fmt::format("nested more than {} deep", kIncludeDepthMax));
        }
        load_files(value_of(directive, false), directive.place, depth + 1);
      } else if (name == "user") {
        if (values == 0) directive.refuse("wrong number of arguments");
        (depth == 0 ? settings_.users : included_users_).push_back(line_of(directive));
      } else if (name == "rename-command") {
        if (values != 2) directive.refuse("wrong number of arguments");
        settings_.renamed_commands.push_back(line_of(directive));
      } else if (name == "loadmodule") {
        if (values == 0) directive.refuse("wrong number of arguments");
        apply_module(directive);
      } else {
        apply(directive);
      }
    }
  }

  void refuse_unsupported() const {
    if (unsupported_.empty()) return;
    const auto& [directive, cause] = unsupported_.begin()->second;
    directive.refuse(cause);
  }

  // The main file's line for a user replaces an included one, or CONFIG REWRITE could change none.
  Settings finish() {
    std::set<std::string> names;
    for (const ConfigLine& user : settings_.users) names.insert(user.words.front());
    for (const ConfigLine& user : included_users_) {
      if (!names.contains(user.words.front())) settings_.users.push_back(user);
    }
    return settings_;
  }

 private:
  void apply_module(const Directive& directive) {
    try {
      load_module(settings_, directive.words[1], std::span(directive.words).subspan(2));
    } catch (const SettingError& error) {
      directive.refuse(error.what());
    }
  }

  void apply(const Directive& directive) {
    const Setting* row = find_setting(directive.words.front());
    if (row == nullptr) directive.refuse("Spillway has no such setting");
    std::string value = value_of(directive, row->type.several_words);
    if (row->type.adds_up && !value.empty()) {
      const std::string before = row->get(settings_);
      if (!before.empty()) value.insert(0, before + " ");
    }
    try {
      row->set(settings_, value);
      unsupported_.erase(row);
      if (row->name == "appendonly") settings_.appendonly_given = true;
    } catch (const UnsupportedValue& error) {
      unsupported_[row] = {directive, error.what()};
    } catch (const SettingError& error) {
      directive.refuse(error.what());
    }
  }

  Settings settings_ = default_settings();
  std::vector<ConfigLine> included_users_;
  // Such a value is no fault if a later one overrides it, as "--cluster-enabled no" does.
  std::map<const Setting*, std::pair<Directive, std::string>> unsupported_;
};

}  // namespace

Settings default_settings() {
  Settings settings;
  for (const Setting& row : all_settings()) {
    if (!row.is_unused()) row.set(settings, row.default_value);
  }
  return settings;
}

Settings load_settings(std::span<const std::string> arguments) {
  constexpr const char* kInput = "standard input";
  const CommandLine line = parse_command_line(arguments);
  Loader loader;
  if (line.config_file) loader.load_files(*line.config_file, kCommandLine, 0);
  if (line.reads_standard_input)
    loader.load(parse_directives(read_text(std::cin, kInput), kInput), 0);
  loader.load(line.options, 0);
  loader.refuse_unsupported();
  Settings settings = loader.finish();
  // A pipe or a pattern cannot be rewritten.
  if (line.config_file && fs::is_regular_file(*line.config_file)) {
    settings.config_file = fs::absolute(*line.config_file);
  }
  return settings;
}

Settings settings_of(std::string_view text, std::string_view source) {
  Loader loader;
  loader.load(parse_directives(text, source), 0);
  return loader.finish();
}

}  // namespace spillway
