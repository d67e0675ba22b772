#include "values/tree_key.h"

namespace spillway {

void TreeKey::append_long(std::string_view bytes) {
  if (long_.empty()) long_.assign(short_.begin(), short_.begin() + size_);
  long_.insert(long_.end(), bytes.begin(), bytes.end());
}

}  // namespace spillway
