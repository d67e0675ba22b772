#include "commands/stream/add_options.h"

#include <algorithm>

#include "commands/stream/stream_arguments.h"

namespace spillway::streams {
namespace {

// XADD's and XTRIM's.
class TrimOptions {
 public:
  bool take(OptionParser& option) {
    if (option.keyword("maxlen", 1)) {
      const std::int64_t length = to_integer(take_threshold(option));
      if (length < 0) throw CommandError("ERR The MAXLEN argument must be >= 0.");
      trim_->threshold = static_cast<std::uint64_t>(length);
    } else if (option.keyword("minid", 1)) {
      const Id least = to_id(take_threshold(option));
      trim_->threshold = least;
    } else if (option.integer("limit", limit_)) {
      if (*limit_ < 0) throw CommandError("ERR The LIMIT argument must be >= 0.");
    } else {
      return take_references(option, references_);
    }
    return true;
  }

  std::optional<Trim> finish(CommandContext& ctx, bool required) {
    if (!trim_ && limit_.value_or(0) != 0) {
      throw CommandError(
          "ERR syntax error, LIMIT cannot be used without specifying a trimming strategy");
    }
    if (!trim_ && required) {
      throw CommandError("ERR syntax error, XTRIM must be called with a trimming strategy");
    }
    const bool approximate = trim_ && trim_->approximate;
    // Redis leaves LIMIT in what it logs.
    if (limit_ && !approximate && !ctx.unit().replaying()) {
      throw CommandError("ERR syntax error, LIMIT cannot be used without the special ~ option");
    }
    if (trim_) trim_->references = references_.value_or(References::kKeep);
    if (approximate) {
      trim_->limit = limit_ ? static_cast<std::uint64_t>(*limit_) : default_limit(ctx.settings());
    }
    return trim_;
  }

 private:
  static std::uint64_t default_limit(const Settings& settings) {
    const std::uint64_t entries = settings.stream_node_max_entries;
    return 100 * (entries == 0 ? 100 : std::min<std::uint64_t>(entries, 10'000));
  }

  std::string_view take_threshold(OptionParser& option) {
    if (trim_) {
      throw CommandError(
          "ERR syntax error, MAXLEN and MINID options at the same time are not compatible");
    }
    trim_.emplace().approximate = option.keyword("~", 1);
    if (!trim_->approximate) option.keyword("=", 1);
    return option.take();
  }

  std::optional<Trim> trim_;
  std::optional<std::int64_t> limit_;
  std::optional<References> references_;
};

bool take_token(OptionParser& option, AddOptions& options) {
  const bool automatic = option.keyword("idmpauto", 1);
  if (!automatic && !option.keyword("idmp", 2)) return false;
  if (!options.producer.empty()) {
    throw CommandError("ERR syntax error, IDMP/IDMPAUTO specified multiple times");
  }
  options.producer = option.take();
  if (options.producer.empty()) {
    throw CommandError(automatic ? "ERR syntax error, IDMPAUTO requires a non-empty producer ID"
                                 : "ERR syntax error, IDMP requires a non-empty producer ID");
  }
  if (automatic) return true;
  options.token = option.take();
  if (options.token.empty()) {
    throw CommandError("ERR syntax error, IDMP requires a non-empty idempotent ID");
  }
  return true;
}

void read_id(std::string_view text, AddOptions& options) {
  if (text == "*") return;
  options.picks_sequence = text.ends_with("-*") && text.find('-') == text.size() - 2;
  options.id = to_id(text.substr(0, text.size() - (options.picks_sequence ? 2 : 0)));
}

}  // namespace

AddOptions parse_xadd(CommandContext& ctx) {
  const Arguments& args = ctx.args();
  AddOptions options;
  TrimOptions trimming;
  OptionParser option(args, 2, Repeats::kAllowed);
  while (!option.done() && option.peek() != "*" &&
         (trimming.take(option) || option.flag("nomkstream", options.only_if_exists) ||
          take_token(option, options))) {
  }
  if (!option.done()) read_id(option.take(), options);
  // Redis logs the ID that it chose.
  if (options.id && !options.producer.empty() && !ctx.unit().replaying()) {
    throw CommandError("ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs");
  }
  options.trim = trimming.finish(ctx, /*required=*/false);

  const std::size_t words = skip_rest(option);
  if (words == 0 || words % 2 != 0) throw CommandError(errors::wrong_arity("xadd"));
  options.fields = args.words().last(words);
  if (options.id == kZeroId && !options.picks_sequence) {
    throw CommandError("ERR The ID specified in XADD must be greater than 0-0");
  }
  return options;
}

Trim parse_xtrim(CommandContext& ctx) {
  TrimOptions trimming;
  parse_options(ctx.args(), 2, [&](OptionParser& option) { return trimming.take(option); });
  return trimming.finish(ctx, /*required=*/true).value();
}

}  // namespace spillway::streams
