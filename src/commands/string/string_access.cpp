#include "commands/string/string_access.h"

#include "commands/opened.h"
#include "values/string/string_value.h"

namespace spillway {

std::size_t string_size(const Key& key) {
  return key.chunked() ? Opened<String>(key).size() : key.bytes().size();
}

std::string_view whole_string(const Key& key, std::string& scratch) {
  const Opened<String> string(key);
  return string.view(0, string.size(), scratch);
}

}  // namespace spillway
