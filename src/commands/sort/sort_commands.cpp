// SORT and SORT_RO.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands/access/access_control.h"
#include "commands/command_table.h"
#include "commands/families.h"
#include "commands/key_effects.h"
#include "commands/limits.h"
#include "commands/list/open_list.h"
#include "commands/sort/sort_order.h"

namespace spillway {
namespace {

// Hands over what each GET names, for each element in turn.
Repeatable visit_results(CommandContext& ctx, const SortSource& source, const SortRequest& request,
                         SortPattern::Take take) {
  return visit_in_order(ctx, source, request, [&](std::string_view element) {
    for (const SortPattern& get : request.gets) get.look_up(ctx, element, take);
  });
}

Key find_list(CommandContext& ctx, std::string_view name) {
  return ctx.unit().find(ctx.session().database, name, Lookup::kWrite, List::kType);
}

void log_contents(CommandContext& ctx, std::string_view name) {
  constexpr std::size_t kBatchElements = 512;
  const Opened<List> list(find_list(ctx, name));
  ctx.log_as({"DEL", name});
  for (Cursor cursor = list.at(0); cursor.valid();) {
    std::vector<std::string> batch;
    for (; cursor.valid() && batch.size() < kBatchElements; cursor.next()) {
      batch.emplace_back(cursor.value());
    }
    std::vector<std::string_view> words = {"RPUSH", name};
    words.insert(words.end(), batch.begin(), batch.end());
    ctx.log_as(words);
  }
}

void store_results(CommandContext& ctx, const SortSource& source, const SortRequest& request,
                   std::string_view name) {
  Drafted<List> list(ctx.unit(), listpack_limit(ctx));
  const Repeatable repeatable =
      visit_results(ctx, source, request, [&](std::optional<std::string_view> result) {
        list.push(List::End::kRight, result.value_or(""));
      });
  ctx.reply().count(list.size());
  if (list.size() == 0) return delete_key(ctx, find_list(ctx, name));
  store_in_key(ctx, list.draft(), find_list(ctx, name));
  ctx.notify(EventClass::kList, "sortstore", name);
  if (repeatable == Repeatable::kNo) log_contents(ctx, name);
}

template <bool kMayStore>
void sort(CommandContext& ctx) {
  const bool may_read_any_key =
      AccessControl::may_read_any_key(ctx.session(), *find_command(ctx.args()), ctx.args());
  SortRequest request = parse_sort_request(ctx.args(), kMayStore, may_read_any_key);
  const SortSource source(ctx);
  // A set's own order differs from one server to the next.
  const bool must_repeat = request.destination || ctx.origin() == Origin::kScript;
  if (must_repeat && request.unsorted && source.is_set()) {
    request.unsorted = false;
    request.alpha = true;
    request.by.reset();
  }
  if (request.destination) return store_results(ctx, source, request, *request.destination);
  ctx.reply().array(request.range(source.size()).count * request.gets.size());
  visit_results(ctx, source, request, [&](std::optional<std::string_view> result) {
    result ? ctx.reply().bulk(*result) : ctx.reply().null();
    limit_reply_memory(ctx.reply());
  });
}

constexpr Acl kSortable = Acl::kSet | Acl::kSortedSet | Acl::kList;

// The last STORE counts, and the word may also be another option's value.
std::size_t locate_target(const Arguments& args) {
  std::size_t target = 0;
  for (std::size_t index = 2; index + 1 < args.size(); ++index) {
    if (args.is(index, "store")) {
      target = ++index;
    } else if (args.is(index, "by") || args.is(index, "get")) {
      ++index;
    }
  }
  return target;
}

constexpr CommandSpec kCommands[] = {
    {.name = "sort",
     .arity = -2,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = kSortable | Acl::kDangerous,
     .keys = {key_at(1, Access::kRead), opaque_keys(Access::kRead),
              opaque_keys(Access::kBlind | Access::kUpdate, locate_target)},
     .handler = sort</*kMayStore=*/true>,
     .since = "1.0.0",
     .summary = "Sorts a list, set or sorted set, and returns or stores the result.",
     .usage = "<key> [BY <pattern>] [LIMIT <offset> <count>] [GET <pattern> ...] [ASC | DESC] "
              "[ALPHA] [STORE <destination>]"},
    {.name = "sort_ro",
     .arity = -2,
     .flags = Flag::kReadOnly,
     .acl = kSortable | Acl::kDangerous,
     .keys = {key_at(1, Access::kRead), opaque_keys(Access::kRead)},
     .handler = sort</*kMayStore=*/false>,
     .since = "7.0.0",
     .summary = "The same as SORT, without STORE.",
     .usage =
         "<key> [BY <pattern>] [LIMIT <offset> <count>] [GET <pattern> ...] [ASC | DESC] [ALPHA]"},
};

}  // namespace

std::span<const CommandSpec> sort_commands() { return kCommands; }

}  // namespace spillway
