#include "engine/client.h"

#include "engine/roster.h"

namespace spillway {

Client::~Client() {
  if (roster_ != nullptr) roster_->remove(*this);
}

Link::Usage Client::usage() const {
  const std::size_t queued = session.transaction ? session.transaction->bytes() : 0;
  return {.input_bytes = input.size() + later_input.size(),
          .input_room_bytes = input.capacity() - input.size(),
          .unsent_bytes = replies.unsent_bytes(),
          .memory_bytes =
              sizeof(Client) + input.size() + later_input.size() + replies.memory_bytes() + queued,
          .blocked = blocked_ || paused_};
}

void Client::push(std::string_view message) {
  if (session.closing) return;
  ByteBuffer& out = replying_ ? later_pushes_ : replies.tail;
  if (!replying_) roster_->hold_push(*this);
  const std::size_t start = out.size();
  out.append(message);
  if (!writer_.resp3() && message.front() == '>') out.data()[start] = '*';
  if (!replying_ && out.size() > resp::ReplySink::kTailBytesMax) replies.retire_tail();
  roster_->limit_output(*this);
}

void Client::disconnect() { roster_->dismiss(*this); }

bool Client::unblock(std::string_view error) { return roster_->unblock(*this, error); }

}  // namespace spillway
