#include "engine/rehearsal.h"

#include <algorithm>

#include "commands/command_context.h"
#include "spillway/resp/reply_buffer.h"

namespace spillway {
namespace {

class ShortReplies final : public resp::IgnoredReplies {
 public:
  void retire_tail() override { throw RehearsalOver(); }
};

// Commands on such keys alone are worth it, and are stopped before they have done much.
bool names_paged_key(Keyspace& keyspace, const CommandSpec& spec, const Arguments& args) {
  bool paged = false;
  bool cold = false;
  spec.for_each_key(args, [&](std::size_t index) {
    const HashedName name(args.bytes(index));
    const Entry* const entry = keyspace.resident().find(name);
    paged = paged || (entry != nullptr && entry->live() && entry->head().pages);
    cold = cold || keyspace.is_cold(name);
  });
  return paged && !cold;
}

}  // namespace

void foresee_pages(const Rehearsal& rehearsal, const RequestBatch& batch, std::size_t first,
                   std::size_t end, std::vector<PageId>& pages) {
  Keyspace& keyspace = rehearsal.databases.at(rehearsal.session.database);
  ShortReplies replies;
  resp::ReplyWriter writer(replies);
  for (; first < end; ++first) {
    const CommandSpec* const spec = batch[first].spec;
    // Any other command may change the session, and so what those after it mean.
    if (spec == nullptr || !spec->has(Flag::kWrite | Flag::kReadOnly) ||
        has_any(spec->acl, Acl::kScripting | Acl::kDangerous))
      break;
    const Arguments args = batch.arguments(batch[first]);
    if (!names_paged_key(keyspace, *spec, args)) continue;

    CommitBuilder unused_log;
    Unit unit(rehearsal.databases, &unused_log, rehearsal.now);
    unit.rehearse();
    CommandContext context(args, rehearsal.session, writer, unit, rehearsal.services);
    try {
      spec->handler(context);
    } catch (const ColdPages& cold) {
      pages.insert(pages.end(), cold.pages.begin(), cold.pages.end());
    } catch (const RehearsalOver&) {
    } catch (const std::runtime_error&) {
      // It meets the same refusal or failed read when it runs.
    }
    unit.uncount();
    replies.tail.clear();
  }
  std::ranges::sort(pages);
  pages.erase(std::unique(pages.begin(), pages.end()), pages.end());
}

}  // namespace spillway
