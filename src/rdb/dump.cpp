#include "rdb/dump.h"

#include "rdb/value_writers.h"

namespace spillway::rdb {
namespace {

std::uint64_t write_payload(Body& body, RdbStyle style,
                            absl::FunctionRef<void(std::string_view)> take) {
  RdbWriter out = RdbWriter::for_payload(take, style);
  write_value(out, {}, body);
  out.finish();
  return out.size();
}

}  // namespace

std::string dump_value(Body& body, RdbStyle style) {
  std::string payload;
  write_payload(body, style, [&](std::string_view piece) { payload += piece; });
  return payload;
}

void dump_in_pieces(Body& body, RdbStyle style, absl::FunctionRef<void(std::uint64_t)> begin,
                    absl::FunctionRef<void(std::string_view)> take) {
  constexpr std::size_t kGatheredBytesMax = 8 * kMiB;
  struct TooLong {};
  try {
    std::string payload;
    write_payload(body, style, [&](std::string_view piece) {
      if (payload.size() + piece.size() > kGatheredBytesMax) throw TooLong();
      payload += piece;
    });
    begin(payload.size());
    take(payload);
  } catch (const TooLong&) {
    // It is written once to be measured, and LZF need not give the same bytes twice.
    style.compresses = false;
    begin(write_payload(body, style, [](std::string_view) {}));
    write_payload(body, style, take);
  }
}

}  // namespace spillway::rdb
