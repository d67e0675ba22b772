#include "commands/set/random_members.h"

#include <algorithm>
#include <vector>

#include "commands/blocking.h"
#include "commands/key_effects.h"
#include "commands/sampling.h"
#include "commands/set/set_support.h"

namespace spillway {
namespace {

// Logs popped members as SREM commands of bounded size.
class RemovalLog {
 public:
  explicit RemovalLog(CommandContext& ctx) : ctx_(ctx) {}

  void add(TreeKey member) {
    constexpr std::size_t kMembersMax = 1024;
    bytes_ += std::string_view(member).size();
    members_.push_back(std::move(member));
    if (members_.size() == kMembersMax || bytes_ >= kMiB) flush();
  }

  void flush() {
    if (members_.empty()) return;
    std::vector<std::string_view> words = {"SREM", ctx_.args().bytes(1)};
    words.insert(words.end(), members_.begin(), members_.end());
    ctx_.log_as(words);
    members_.clear();
    bytes_ = 0;
  }

 private:
  CommandContext& ctx_;
  std::vector<TreeKey> members_;
  std::size_t bytes_ = 0;
};

// Reads the pages where `random` is about to fall, while other clients need not wait for that.
void read_places(const Set& set, FastRandom random, std::uint64_t count) {
  constexpr std::uint64_t kPlacesMax = 64;
  for (std::uint64_t popped = 0; popped < std::min(count, kPlacesMax); ++popped) {
    set.at(random.below(set.size() - popped));
  }
}

// Each place that a pop touches keeps a changed page in memory. Past what memory allows, several
// neighbours go from each place, which in the order of their hashes are strangers to each other.
std::uint64_t members_per_place(const Unit& unit, const Set& set, std::uint64_t count) {
  const std::uint64_t places_max = unit.scratch_bytes() / kSmallPages.leaf_bytes;
  return set.in_index_order() && set.has_pages() ? 1 + count / places_max : 1;
}

void pop_some(CommandContext& ctx, Set& set, std::uint64_t count) {
  FastRandom& random = ctx.unit().random();
  const std::uint64_t run = members_per_place(ctx.unit(), set, count);
  if (run == 1 && set.has_pages()) read_places(set, random, count);
  ctx.reply().set(count);
  RemovalLog log(ctx);
  std::uint64_t rank = 0;
  for (std::uint64_t popped = 0; popped < count; ++popped) {
    rank = popped % run == 0 ? random.below(set.size()) : rank % set.size();
    TreeKey member = set.pop(rank);
    ctx.reply().bulk(member);
    log.add(std::move(member));
  }
  log.flush();
}

void spop_with_count(CommandContext& ctx) {
  if (ctx.args().size() > 3) throw CommandError(errors::kSyntax);
  const std::uint64_t count = pop_count(ctx.args());
  auto set = ctx.open<Set>(1, Lookup::kWrite);
  if (count < set.size()) return pop_some(ctx, set, count);
  reply_members(ctx.reply(), set);
  if (set.exists()) ctx.notify(EventClass::kSet, "spop", ctx.args().bytes(1));
  delete_key(ctx, set.key());
}

void srandmember_with_count(CommandContext& ctx) {
  const SampleRequest request = parse_sample_request(ctx.args(), 2);
  const auto set = ctx.open<Set>(1, Lookup::kRead);
  const Sample sample = request.of(set.size());
  ctx.reply().array(sample.count);
  visit_sample(ctx, set.size(), sample, [&](std::uint64_t rank) {
    auto place = set.at(rank);
    const std::string_view member = place.member();
    ctx.reply().bulk(member);
    return member.size();
  });
}

}  // namespace

void spop(CommandContext& ctx) {
  if (ctx.args().size() > 2) return spop_with_count(ctx);
  auto set = ctx.open<Set>(1, Lookup::kWrite);
  if (set.empty()) return ctx.reply().null();
  const TreeKey member = set.pop(ctx.unit().random().below(set.size()));
  ctx.log_as({"SREM", ctx.args().bytes(1), member});
  ctx.reply().bulk(member);
}

void srandmember(CommandContext& ctx) {
  if (ctx.args().size() > 2) return srandmember_with_count(ctx);
  const auto set = ctx.open<Set>(1, Lookup::kRead);
  if (set.empty()) return ctx.reply().null();
  ctx.reply().bulk(set.at(ctx.unit().random().below(set.size())).member());
}

}  // namespace spillway
