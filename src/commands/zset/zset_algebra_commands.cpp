// Commands that list, store or count a union, intersection or difference of sorted sets.

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "commands/command_context.h"
#include "commands/families.h"
#include "commands/key_effects.h"
#include "commands/option_parser.h"
#include "commands/zset/algebra.h"
#include "commands/zset/element_replies.h"
#include "commands/zset/sorted_set_builder.h"
#include "commands/zset/zset_limits.h"

namespace spillway {
namespace {

using zset_algebra::Aggregate;
using zset_algebra::Operand;

enum class Operation : std::uint8_t { kUnion, kIntersection, kDifference };

constexpr Alternative<Aggregate> kAggregates[] = {{"sum", Aggregate::kSum},
                                                  {"min", Aggregate::kMin},
                                                  {"max", Aggregate::kMax},
                                                  {"count", Aggregate::kCount}};

// "numkeys key [key ...]", and the options that say how their scores combine.
class Expression {
 public:
  // `first` is the index of numkeys.
  Expression(CommandContext& ctx, Operation operation, std::size_t first)
      : unit_(ctx.unit()), operation_(operation) {
    const Arguments& args = ctx.args();
    const std::int64_t count = args.integer(first);
    if (count < 1) {
      throw CommandError(fmt::format("ERR at least 1 input key is needed for '{}' command",
                                     to_lower(args.bytes(0))));
    }
    end_ = first + 1 + static_cast<std::size_t>(count);
    if (end_ > args.size()) throw CommandError(errors::kSyntax);
    for (const std::string_view name : args.words().subspan(first + 1, end_ - first - 1)) {
      operands_.emplace_back(
          unit_.find(ctx.session().database, name, Lookup::kRead, SortedSet::kType));
    }
  }

  // The index of the argument after the keys.
  std::size_t end() const { return end_; }

  bool take(OptionParser& option) {
    if (operation_ == Operation::kDifference) return false;
    if (option.keyword("weights", operands_.size())) {
      for (Operand& operand : operands_) {
        operand.weight = to_double(option.take(), "ERR weight value is not a float");
      }
      return true;
    }
    Choice<Aggregate> chosen;
    if (!option.keyword("aggregate", 1) || !option.choice(kAggregates, chosen)) return false;
    aggregate_ = *chosen.kind;
    return true;
  }

  void visit_result(SortedSet::Visitor visit) const {
    std::vector<const Operand*> operands;
    operands.reserve(operands_.size());
    for (const Operand& operand : operands_) operands.push_back(&operand);
    switch (operation_) {
      case Operation::kUnion:
        return zset_algebra::visit_union(unit_, operands, aggregate_, visit);
      case Operation::kIntersection:
        return zset_algebra::visit_intersection(operands, aggregate_, visit);
      case Operation::kDifference:
        return zset_algebra::visit_difference(unit_, operands, visit);
    }
  }

 private:
  Unit& unit_;
  Operation operation_;
  Aggregate aggregate_ = Aggregate::kSum;
  std::deque<Operand> operands_;
  std::size_t end_ = 0;
};

template <Operation kOperation>
void list_result(CommandContext& ctx) {
  Expression expression(ctx, kOperation, 1);
  bool with_scores = false;
  parse_options(ctx.args(), expression.end(), [&](OptionParser& option) {
    return option.flag("withscores", with_scores) || expression.take(option);
  });
  Sorter sorter(ctx.unit());
  expression.visit_result([&](std::string_view member, double score) {
    sorter.add({SortedSet::score_key(score, member), {}});
    return true;
  });
  ElementArray array(ctx.reply(), ElementArray::shape_for(ctx.reply(), with_scores), sorter.size());
  sorter.visit_sorted([&](const Record& record) {
    array.add({record.key});
    return true;
  });
}

// It is logged as it came: its sums depend only on the operands' sizes and order.
template <Operation kOperation>
void store_result(CommandContext& ctx) {
  Expression expression(ctx, kOperation, 2);
  parse_options(ctx.args(), expression.end(),
                [&](OptionParser& option) { return expression.take(option); });
  SortedSetBuilder result(ctx.unit(), zset_limits(ctx.settings()));
  expression.visit_result([&](std::string_view member, double score) {
    result.add(member, score);
    return true;
  });
  store_in_key(ctx, result, ctx.key(1, Lookup::kWrite));
  ctx.reply().count(result.size());
}

void zintercard(CommandContext& ctx) {
  const Expression expression(ctx, Operation::kIntersection, 1);
  std::optional<std::int64_t> limit;
  parse_options(ctx.args(), expression.end(), [&](OptionParser& option) {
    return option.integer("limit", limit, {.min = 0}, "ERR LIMIT can't be negative");
  });
  // A limit of 0 is never met.
  std::int64_t count = 0;
  expression.visit_result(
      [&](std::string_view /*member*/, double /*score*/) { return ++count != limit; });
  ctx.reply().integer(count);
}

constexpr CommandSpec kCommands[] = {
    {.name = "zunion",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {counted_keys(2, Access::kRead)},
     .handler = list_result<Operation::kUnion>,
     .since = "6.2.0",
     .summary = "Lists the members that any of the sets has, by their combined scores.",
     .usage = "<numkeys> <key> [<key> ...] [WEIGHTS <weight> [<weight> ...]] [AGGREGATE <SUM | MIN "
              "| MAX | COUNT>] [WITHSCORES]"},
    {.name = "zinter",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {counted_keys(2, Access::kRead)},
     .handler = list_result<Operation::kIntersection>,
     .since = "6.2.0",
     .summary = "Lists the members that all of the sets have, by their combined scores.",
     .usage = "<numkeys> <key> [<key> ...] [WEIGHTS <weight> [<weight> ...]] [AGGREGATE <SUM | MIN "
              "| MAX | COUNT>] [WITHSCORES]"},
    {.name = "zdiff",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {counted_keys(2, Access::kRead)},
     .handler = list_result<Operation::kDifference>,
     .since = "6.2.0",
     .summary = "Lists the members that only the first of the sets has, by score.",
     .usage = "<numkeys> <key> [<key> ...] [WITHSCORES]"},
    {.name = "zunionstore",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kBlind | Access::kUpdate), counted_keys(3, Access::kRead)},
     .handler = store_result<Operation::kUnion>,
     .since = "2.0.0",
     .summary = "Makes a sorted set of what ZUNION would list.",
     .usage = "<destination> <numkeys> <key> [<key> ...] [WEIGHTS <weight> [<weight> ...]] "
              "[AGGREGATE <SUM | MIN | MAX | COUNT>]"},
    {.name = "zinterstore",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kBlind | Access::kUpdate), counted_keys(3, Access::kRead)},
     .handler = store_result<Operation::kIntersection>,
     .since = "2.0.0",
     .summary = "Makes a sorted set of what ZINTER would list.",
     .usage = "<destination> <numkeys> <key> [<key> ...] [WEIGHTS <weight> [<weight> ...]] "
              "[AGGREGATE <SUM | MIN | MAX | COUNT>]"},
    {.name = "zdiffstore",
     .arity = -4,
     .flags = Flag::kWrite | Flag::kDenyOom,
     .acl = Acl::kSortedSet,
     .keys = {key_at(1, Access::kBlind | Access::kUpdate), counted_keys(3, Access::kRead)},
     .handler = store_result<Operation::kDifference>,
     .since = "6.2.0",
     .summary = "Makes a sorted set of what ZDIFF would list.",
     .usage = "<destination> <numkeys> <key> [<key> ...]"},
    {.name = "zintercard",
     .arity = -3,
     .flags = Flag::kReadOnly,
     .acl = Acl::kSortedSet,
     .keys = {counted_keys(2, Access::kRead)},
     .handler = zintercard,
     .since = "7.0.0",
     .summary = "Counts what ZINTER would list, up to a limit.",
     .usage = "<numkeys> <key> [<key> ...] [LIMIT <limit>]"},
};

}  // namespace

std::span<const CommandSpec> zset_algebra_commands() { return kCommands; }

}  // namespace spillway
