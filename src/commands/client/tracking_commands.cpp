#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "commands/client/tracking.h"
#include "commands/families.h"
#include "commands/option_parser.h"

namespace spillway {
namespace {

using Mode = Tracking::Mode;

struct TrackingOptions {
  std::uint64_t redirect = 0;
  bool broadcast = false;
  bool opt_in = false;
  bool opt_out = false;
  bool no_loop = false;
  std::vector<std::string_view> prefixes;
};

Tracking::Tracker* tracker_of(CommandContext& ctx) {
  return ctx.services().tracking->find(ctx.session());
}

TrackingOptions parse_tracking_options(CommandContext& ctx) {
  TrackingOptions options;
  parse_options(ctx.args(), 3, [&](OptionParser& option) {
    if (option.keyword("redirect", 1)) {
      if (options.redirect != 0) {
        throw CommandError("ERR A client can only redirect to a single other client");
      }
      options.redirect = static_cast<std::uint64_t>(to_integer(option.take()));
      if (ctx.services().sessions->find(options.redirect) != nullptr) return true;
      throw CommandError("ERR The client ID you want redirect to does not exist");
    }
    if (option.keyword("prefix", 1)) {
      options.prefixes.push_back(option.take());
      return true;
    }
    return option.flag("bcast", options.broadcast) || option.flag("optin", options.opt_in) ||
           option.flag("optout", options.opt_out) || option.flag("noloop", options.no_loop);
  });
  return options;
}

Mode choose_mode(const TrackingOptions& options, const Tracking::Tracker* current) {
  if (!options.broadcast && !options.prefixes.empty()) {
    throw CommandError("ERR PREFIX option requires BCAST mode to be enabled");
  }
  if (current != nullptr && options.broadcast != (current->mode == Mode::kBroadcast)) {
    throw CommandError(
        "ERR You can't switch BCAST mode on/off before disabling tracking for this client, and "
        "then re-enabling it with a different mode.");
  }
  if (options.broadcast && (options.opt_in || options.opt_out)) {
    throw CommandError("ERR OPTIN and OPTOUT are not compatible with BCAST");
  }
  if (options.opt_in && options.opt_out) {
    throw CommandError("ERR You can't specify both OPTIN mode and OPTOUT mode");
  }
  if (current != nullptr && ((options.opt_in && current->mode == Mode::kOptOut) ||
                             (options.opt_out && current->mode == Mode::kOptIn))) {
    throw CommandError(
        "ERR You can't switch OPTIN/OPTOUT mode before disabling tracking for this client, and "
        "then re-enabling it with a different mode.");
  }
  if (options.broadcast) return Mode::kBroadcast;
  if (options.opt_in) return Mode::kOptIn;
  return options.opt_out ? Mode::kOptOut : Mode::kEveryRead;
}

void refuse_overlaps(std::span<const std::string_view> added, const std::set<std::string>& kept) {
  // Each change of any key is compared with every prefix.
  constexpr std::size_t kPrefixesMax = 10'000;
  if (added.size() + kept.size() > kPrefixesMax) {
    throw CommandError(fmt::format("ERR A client can track at most {} prefixes", kPrefixesMax));
  }
  const auto check = [](std::string_view prefix, std::string_view other, std::string_view kind) {
    if (!prefix.starts_with(other) && !other.starts_with(prefix)) return;
    throw CommandError(fmt::format(
        "ERR Prefix '{}' overlaps with {} prefix '{}'. Prefixes for a single client must not "
        "overlap.",
        errors::up_to_zero_byte(prefix), kind, errors::up_to_zero_byte(other)));
  };
  for (std::size_t index = 0; index < added.size(); ++index) {
    for (const std::string& other : kept) check(added[index], other, "an existing");
    for (const std::string_view other : added.subspan(index + 1)) {
      check(added[index], other, "another provided");
    }
  }
}

void client_tracking(CommandContext& ctx) {
  const TrackingOptions options = parse_tracking_options(ctx);
  if (ctx.args().is(2, "off")) {
    ctx.services().tracking->disable(ctx.session());
    return ctx.reply().ok();
  }
  if (!ctx.args().is(2, "on")) throw CommandError(errors::kSyntax);

  const Tracking::Tracker* const current = tracker_of(ctx);
  Tracking::Tracker tracker{.mode = choose_mode(options, current),
                            .no_loop = options.no_loop,
                            .redirect = options.redirect};
  if (current != nullptr) tracker.prefixes = current->prefixes;
  refuse_overlaps(options.prefixes, tracker.prefixes);
  for (const std::string_view prefix : options.prefixes) tracker.prefixes.emplace(prefix);
  if (options.broadcast && options.prefixes.empty()) tracker.prefixes.emplace();
  ctx.services().tracking->enable(ctx.session(), std::move(tracker), ctx.unit().watches());
  ctx.reply().ok();
}

void client_caching(CommandContext& ctx) {
  Tracking::Tracker* const tracker = tracker_of(ctx);
  if (tracker == nullptr) {
    throw CommandError(
        "ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or "
        "OPTOUT mode enabled");
  }
  const bool yes = ctx.args().is(2, "yes");
  if (!yes && !ctx.args().is(2, "no")) throw CommandError(errors::kSyntax);
  if (tracker->mode != (yes ? Mode::kOptIn : Mode::kOptOut)) {
    throw CommandError(
        fmt::format("ERR CLIENT CACHING {} is only valid when tracking is enabled in {} mode.",
                    yes ? "YES" : "NO", yes ? "OPTIN" : "OPTOUT"));
  }
  tracker->excepted = true;
  ctx.reply().ok();
}

void client_getredir(CommandContext& ctx) {
  const Tracking::Tracker* const tracker = tracker_of(ctx);
  tracker != nullptr ? ctx.reply().count(tracker->redirect) : ctx.reply().integer(-1);
}

void client_trackinginfo(CommandContext& ctx) {
  const Tracking::Tracker off;
  const Tracking::Tracker& tracker = ctx.session().tracking ? *tracker_of(ctx) : off;
  const std::pair<bool, std::string_view> flags[] = {
      {ctx.session().tracking, "on"},
      {!ctx.session().tracking, "off"},
      {tracker.mode == Mode::kBroadcast, "bcast"},
      {tracker.mode == Mode::kOptIn, "optin"},
      {tracker.mode == Mode::kOptOut, "optout"},
      {tracker.excepted, tracker.mode == Mode::kOptIn ? "caching-yes" : "caching-no"},
      {tracker.no_loop, "noloop"},
      {tracker.redirect_broken, "broken_redirect"}};
  resp::ReplyWriter& reply = ctx.reply();
  reply.map(3);
  reply.bulk("flags");
  reply.set(
      static_cast<std::size_t>(std::ranges::count_if(flags, [](auto flag) { return flag.first; })));
  for (const auto& [set, name] : flags) {
    if (set) reply.bulk(name);
  }
  reply.bulk("redirect");
  client_getredir(ctx);
  reply.bulk("prefixes");
  reply.array(tracker.prefixes.size());
  for (const std::string& prefix : tracker.prefixes) reply.bulk(prefix);
}

constexpr Flag kOwn = Flag::kNoScript | Flag::kLoading | Flag::kStale;

constexpr CommandSpec kCommands[] = {
    {.name = "client|tracking",
     .arity = -3,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .handler = client_tracking,
     .since = "6.0.0",
     .summary = "Asks to be told when keys that this client may have cached change.",
     .usage = "<ON|OFF> [REDIRECT <id>] [PREFIX <prefix> ...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]"},
    {.name = "client|caching",
     .arity = 3,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .handler = client_caching,
     .since = "6.0.0",
     .summary = "Says whether the next command's keys are tracked.",
     .usage = "<YES|NO>"},
    {.name = "client|getredir",
     .arity = 2,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .handler = client_getredir,
     .since = "6.0.0",
     .summary = "Tells which client hears of changes in this one's place."},
    {.name = "client|trackinginfo",
     .arity = 2,
     .flags = kOwn,
     .acl = Acl::kConnection,
     .handler = client_trackinginfo,
     .since = "6.2.0",
     .summary = "Describes how this client tracks keys."},
};

}  // namespace

std::span<const CommandSpec> tracking_commands() { return kCommands; }

}  // namespace spillway
