#include "keyspace/draft.h"

namespace spillway {

void Draft::erase() {
  if (head_.pages) pages().discard(head_.type, head_.pages);
  forget();
}

void Draft::store_in(const Key& key, Expiry expiry) {
  head_.expiry = expiry;
  if (exists_) {
    key.edit().assign(head_);
  } else if (key.exists()) {
    key.edit().erase();
  }
  forget();
}

void Draft::overwrite(std::uint32_t database, std::string_view name, Expiry expiry) {
  head_.expiry = expiry;
  unit_.overwrite(database, name, head_);
  forget();
}

void Draft::hand_over(KeyspaceId owner) {
  if (head_.pages) pages().set_owner(head_.pages.object, owner);
  forget();
}

char* Draft::write_head(std::size_t size, bool /*only_bytes*/) {
  exists_ = true;
  bytes_.resize(size);
  head_.bytes = bytes_;
  return bytes_.data();
}

void Draft::note_growth() { unit_.databases_.make_room_to_build(unit_.edits() == 0); }

void Draft::forget() {
  head_ = {.type = head_.type};
  bytes_.clear();
  exists_ = false;
}

}  // namespace spillway
