#include "commands/stream/recipient.h"

namespace spillway::streams {

void Recipient::give(Id id, UnixMillis delivered, std::uint64_t deliveries) {
  if (!consumer_) create_consumer();
  group_.put({id, consumer_->number, delivered, deliveries});
  if (batch_.size() == kBatchMax || delivered != batch_delivered_ ||
      deliveries != batch_deliveries_) {
    log_batch();
  }
  batch_.emplace_back(id);
  batch_delivered_ = delivered;
  batch_deliveries_ = deliveries;
}

void Recipient::forget(Id id) {
  if (group_.acknowledge(id)) ctx_.log_as({"XACK", key_, group_.name(), IdText(id)});
}

void Recipient::finish(bool active) {
  log_batch();
  ctx_.notify_nothing();
  const UnixMillis now = ctx_.unit().now();
  if (!consumer_) {
    create_consumer();
    ctx_.log_as({"XGROUP", "CREATECONSUMER", key_, group_.name(), name_});
  }
  if (consumer_->seen == now && (!active || consumer_->active == now)) return;
  consumer_->seen = now;
  if (active) consumer_->active = now;
  group_.save(*consumer_);
  ctx_.log_nothing();
}

void Recipient::create_consumer() {
  consumer_ = group_.create_consumer(name_, ctx_.unit().now());
  ctx_.notify(EventClass::kStream, "xgroup-createconsumer", key_);
}

void Recipient::log_batch() {
  if (batch_.empty()) return;
  const Decimal time(to_unix_ms(batch_delivered_));
  const Decimal deliveries(batch_deliveries_);
  absl::InlinedVector<std::string_view, kBatchMax + 11> words = {"XCLAIM", key_, group_.name(),
                                                                 name_, "0"};
  for (const IdText& id : batch_) words.push_back(id);
  words.insert(words.end(), {"TIME", time, "RETRYCOUNT", deliveries, "FORCE", "JUSTID"});
  ctx_.log_as(words);
  batch_.clear();
}

void move_group(CommandContext& ctx, std::string_view key, Group& group, Position position) {
  group.move_to(position);
  const std::int64_t read =
      position.entries_read ? static_cast<std::int64_t>(*position.entries_read) : -1;
  ctx.log_as({"XGROUP", "SETID", key, group.name(), IdText(position.last_id), "ENTRIESREAD",
              to_decimal(read)});
}

}  // namespace spillway::streams
