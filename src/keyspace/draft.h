#pragma once

#include <cstddef>
#include <string>

#include "keyspace/paged_body.h"

namespace spillway {

// A value that belongs to no key yet: the result of a STORE command, a copy, or scratch work.
// Changing it is no edit, so the command may still fail. Its pages go to the store early if memory
// is short, so it may be of any size, provided that it mostly grows at one end of each index.
// It is gone with this, unless a key has taken it.
class Draft final : public PagedBody {
 public:
  Draft(Unit& unit, ValueType type) : PagedBody(unit, {.type = type}) { unit.end_rehearsal(); }
  ~Draft() { erase(); }

  void erase() override;

  // Makes it the value of `key` in place of whatever that has, or deletes the key if the draft has
  // no value. The draft is then empty.
  void store_in(const Key& key, Expiry expiry = std::nullopt);
  // The same without learning what the key held. See Unit::overwrite.
  void overwrite(std::uint32_t database, std::string_view name, Expiry expiry);
  // The same for a key of `owner` that has been given a copy of the head some other way.
  void hand_over(KeyspaceId owner);

 private:
  char* write_head(std::size_t size, bool only_bytes) override;
  void note_edit() override {}
  void note_growth() override;
  void forget();

  std::string bytes_;
  bool exists_ = false;
};

}  // namespace spillway
