#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "commands/command_context.h"
#include "commands/stream/recipient.h"
#include "commands/stream/stream_replies.h"

namespace spillway::streams {

// XREADGROUP's options.
struct GroupRequest {
  std::string_view consumer;
  std::uint64_t count = kNoCountLimit;
  bool no_ack = false;
  std::optional<std::int64_t> claim_idle_ms;
};

// What XREADGROUP does with one of its streams.
class GroupRead {
 public:
  GroupRead(CommandContext& ctx, std::string_view key, Stream& stream, Group& group,
            const GroupRequest& request)
      : ctx_(ctx),
        key_(key),
        stream_(stream),
        group_(group),
        request_(request),
        recipient_(ctx, key, group, request.consumer) {}

  // The consumer's own pending entries.
  void history(StreamsReply& streams, Id after);
  // Any that it may claim, and then new ones. Adds nothing to the reply if there are none.
  void news(StreamsReply& streams);
  // When the next entry can be claimed, if `news` found none.
  std::optional<UnixMillis> next_claim() const { return next_claim_; }

 private:
  std::optional<Pending> next_claimable(const std::optional<Pending>& after);
  std::uint64_t claim(Pending first);
  std::uint64_t deliver(std::uint64_t count);

  CommandContext& ctx_;
  std::string_view key_;
  Stream& stream_;
  Group& group_;
  const GroupRequest& request_;
  Recipient recipient_;
  // Later ones are this command's own deliveries.
  std::uint64_t last_serial_ = stream_.state().last_serial;
  std::optional<UnixMillis> next_claim_;
};

}  // namespace spillway::streams
