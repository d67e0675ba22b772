// The parsers of what people and clients write.

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bitset>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "commands/access/rule.h"
#include "commands/access/user_definitions.h"
#include "commands/command_table.h"
#include "config/directives.h"
#include "config/load_settings.h"
#include "config/rewrite.h"
#include "config/setting_table.h"
#include "fuzz/targets.h"
#include "spillway/error.h"
#include "spillway/glob.h"
#include "spillway/resp/reply_reader.h"
#include "spillway/resp/request_parser.h"
#include "spillway/text.h"

namespace spillway::fuzz {
namespace {

using Strings = std::vector<std::string>;

// The requests, and then any error, as a connection sees them that gets so many bytes at a time.
std::vector<Strings> read_requests(std::string_view input, std::size_t piece_bytes, bool stranger) {
  resp::RequestParser parser;
  parser.distrust(stranger);
  std::vector<Strings> requests;
  try {
    for (std::size_t start = 0, end = 0; end < input.size();) {
      end = std::min(end + piece_bytes, input.size());
      // In a block of its own, so that a read past its end is caught.
      const std::vector<char> received(input.begin() + start, input.begin() + end);
      std::string_view rest(received.data(), received.size());
      for (resp::Words words;; words.clear()) {
        const std::size_t size = parser.parse(rest, words);
        if (size == 0) break;
        requests.emplace_back(words.views.begin(), words.views.end());
        rest.remove_prefix(size);
        start += size;
      }
    }
  } catch (const ProtocolError& error) {
    requests.push_back({error.what()});
  }
  return requests;
}

// Takes an element other than "*", and gives the bytes that it matches.
std::bitset<256> take_glob_element(std::string_view& pattern) {
  const auto take = [&] {
    const char first = pattern.front();
    pattern.remove_prefix(1);
    return static_cast<unsigned char>(first);
  };
  std::bitset<256> bytes;
  const unsigned char first = take();
  if (first == '?') return bytes.set();
  if (first != '[') return bytes.set(first == '\\' && !pattern.empty() ? take() : first);
  const bool negated = pattern.starts_with('^') && take() != 0;
  while (!pattern.empty()) {
    const unsigned char member = take();
    if (member == ']') break;
    if (member == '\\' && !pattern.empty()) {
      bytes.set(take());
    } else if (pattern.size() >= 2 && pattern.front() == '-') {
      take();
      // Ranges go by signed bytes.
      const auto [low, high] = std::minmax({member ^ 0x80U, take() ^ 0x80U});
      for (unsigned byte = low; byte <= high; ++byte) bytes.set(byte ^ 0x80U);
    } else {
      bytes.set(member);
    }
  }
  return negated ? ~bytes : bytes;
}

// By another method: it keeps every length of text that the pattern so far can match.
bool matches_by_table(std::string_view pattern, std::string_view text) {
  if (text.empty()) return pattern.empty();
  std::vector<char> reached(text.size() + 1);
  reached[0] = 1;
  while (!pattern.empty()) {
    if (pattern.front() == '*') {
      pattern.remove_prefix(1);
      std::fill(std::ranges::find(reached, 1), reached.end(), 1);
      continue;
    }
    const std::bitset<256> bytes = take_glob_element(pattern);
    for (std::size_t end = text.size(); end > 0; --end) {
      reached[end] = bytes[static_cast<unsigned char>(text[end - 1])] ? reached[end - 1] : '\0';
    }
    reached[0] = 0;
  }
  return reached.back() != 0;
}

User user_from(std::span<const std::string_view> rules) {
  User user("someone", DefaultChannels::kAll);
  user.apply(rules, DefaultChannels::kAll);
  return user;
}

// `line` is "user", its name, and its rules.
void require_same_user(const User& user, std::span<const std::string_view> line) {
  constexpr std::string_view kRequests[] = {
      "get a",          "set ab 1", "select 0", "select 1",      "config get a",  "config set a b",
      "client kill id", "copy a b", "flushall", "publish a one", "psubscribe a*", "eval b 1 a"};
  const User again = user_from(line.subspan(2));
  require(again.definition() == user.definition(), "a user reads back", acl_file_line(user));
  for (const std::string_view request : kRequests) {
    const std::vector<std::string_view> words = split_at_blanks(request);
    const Arguments args(words);
    const CommandSpec& spec = *find_command(args);
    require(again.check(spec, args) == user.check(spec, args), "it may do the same", request);
  }
}

}  // namespace

void resp_target(std::string_view input) {
  if (input.empty()) return;
  const std::size_t piece_bytes = 1 + static_cast<unsigned char>(input.back()) % 32U;
  for (const bool stranger : {false, true}) {
    require(
        read_requests(input, piece_bytes, stranger) == read_requests(input, input.size(), stranger),
        "requests read the same however they are split");
  }
  require(split_words(quote(input)) == Strings{std::string(input)}, "a quoted word reads back");
  try {
    for (std::size_t left = input.size(); resp::take_token(input); left = input.size()) {
      require(input.size() < left, "a token of a reply has bytes");
    }
  } catch (const ProtocolError&) {
  }
}

void glob_target(std::string_view input) {
  const std::string_view pattern = input.substr(0, input.find('\n'));
  const std::string_view text = input.substr(std::min(pattern.size() + 1, input.size()));
  require(glob_matches(pattern, text) == matches_by_table(pattern, text), "both methods agree");
  if (pattern.find('[') != std::string_view::npos) {
    // A class heeds case in ways of its own.
    glob_matches(pattern, text, /*ignore_case=*/true);
    return;
  }
  require(glob_matches(pattern, text, /*ignore_case=*/true) ==
              glob_matches(to_lower(pattern), to_lower(text)),
          "case is ignored");
}

void config_target(std::string_view input) {
  Settings settings;
  try {
    for (const Directive& directive : parse_directives(input, "input")) {
      // It would read whatever file the input names.
      if (equals_ignoring_case(directive.words.front(), "include")) return;
    }
    settings = settings_of(input, "input");
  } catch (const SettingError& error) {
    const auto is_printable = [](unsigned char byte) { return absl::ascii_isprint(byte); };
    const std::string_view message = error.what();
    return require(std::ranges::all_of(message, is_printable), "an error is plain text", message);
  }
  try {
    // It checks that each value reads back.
    rewrite_config("", settings, {});
  } catch (const SettingError& error) {
    require(false, "what was loaded can be written", error.what());
  }
}

void acl_target(std::string_view input) {
  std::vector<std::string_view> rules;
  while (!input.empty()) {
    rules.push_back(input.substr(0, input.find('\n')));
    input.remove_prefix(std::min(rules.back().size() + 1, input.size()));
  }
  std::optional<User> user;
  try {
    user = user_from(rules);
  } catch (const RuleError&) {
    return;
  }
  const std::string acl_line = acl_file_line(*user);
  require(split_lines(acl_line).size() == 1, "a user takes one line", acl_line);
  require_same_user(*user, split_at_blanks(acl_line));
  const Strings words = parse_directives(config_file_line(*user), "input").at(0).words;
  require_same_user(*user, std::vector<std::string_view>(words.begin(), words.end()));
}

}  // namespace spillway::fuzz
