#include "keyspace/key_body.h"

namespace spillway {

void KeyBody::erase() {
  if (!key_.exists()) return;
  note_edit();
  key_.keyspace_.erase(key_.name_);
  key_.entry_ = nullptr;
  head_ = {.type = head_.type};
}

char* KeyBody::write_head(std::size_t size, bool only_bytes) {
  note_edit();
  Keyspace& keyspace = key_.keyspace_;
  if (!only_bytes || !key_.exists() || !keyspace.resident().resize_if_open(*key_.entry_, size)) {
    head_.bytes = head_.bytes.substr(0, size);
    key_.entry_ = &keyspace.rewrite(key_.name_, head_, size);
  }
  head_.bytes = key_.entry_->bytes();
  return key_.entry_->mutable_bytes();
}

void KeyBody::note_growth() {
  if (head_.pages.last == 0) pages().set_owner(head_.pages.object, key_.keyspace_.id());
}

}  // namespace spillway
