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

std::optional<std::string> dump_value(Body& body, RdbStyle style, std::size_t bytes_max) {
  struct TooLong {};
  try {
    std::string payload;
    write_payload(body, style, [&](std::string_view piece) {
      if (payload.size() + piece.size() > bytes_max) throw TooLong();
      payload += piece;
    });
    return payload;
  } catch (const TooLong&) {
    return std::nullopt;
  }
}

void dump_in_pieces(Body& body, RdbStyle style, absl::FunctionRef<void(std::uint64_t)> begin,
                    absl::FunctionRef<void(std::string_view)> take) {
  constexpr std::size_t kGatheredBytesMax = 8 * kMiB;
  if (const std::optional<std::string> payload = dump_value(body, style, kGatheredBytesMax)) {
    begin(payload->size());
    return take(*payload);
  }
  // It is written once to be measured, and LZF need not give the same bytes twice.
  style.compresses = false;
  begin(write_payload(body, style, [](std::string_view) {}));
  write_payload(body, style, take);
}

}  // namespace spillway::rdb
