#include "rdb/value_writers.h"
#include "storage/rdb/lzf_packer.h"
#include "values/string/string_value.h"

namespace spillway::rdb {
namespace {

bool put_compressed(RdbWriter& out, const String& string) {
  LzfPacker packer;
  string.scan(0, string.size(), String::Holes::kZeros,
              [&](std::size_t /*offset*/, std::string_view piece) { return packer.add(piece); });
  const std::optional<std::string_view> packed = packer.finish();
  if (!packed || packed->size() >= string.size()) return false;
  out.put_packed_string(*packed, string.size());
  return true;
}

}  // namespace

void write_string(RdbWriter& out, std::string_view name, Body& body) {
  const String string(body);
  out.begin_key(TypeByte::kString, name, body.head().expiry);
  if (!string.chunked() && string.size() <= kMiB) return out.put_string(body.head().bytes);
  if (out.style().compresses && put_compressed(out, string)) return;
  out.put_length(string.size());
  string.visit(0, string.size(), [&](std::string_view piece) { out.put_bytes(piece); });
}

}  // namespace spillway::rdb
