#pragma once

#include <cstddef>
#include <utility>

#include "keyspace/key.h"
#include "keyspace/paged_body.h"

namespace spillway {

// The value of a key, which must be missing or of the type given. Each change is an edit of the
// key: once a command has made one, it may no longer fail. Other handles on the key are then stale.
class KeyBody final : public PagedBody {
 public:
  KeyBody(const Key& key, ValueType type)
      : PagedBody(key.unit_, key.exists() ? key.head() : Head{.type = type}), key_(key) {}

  // As it is now.
  const Key& key() const { return key_; }
  void erase() override;

 private:
  char* write_head(std::size_t size, bool only_bytes) override;
  void note_edit() override {
    if (!edited_) key_.edit();
    edited_ = true;
  }
  void note_growth() override;

  Key key_;
  bool edited_ = false;
};

}  // namespace spillway
