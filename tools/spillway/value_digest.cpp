#include "tools/spillway/value_digest.h"

#include <array>
#include <bit>

#include "spillway/hash.h"
#include "storage/rdb/module_items.h"

namespace spillway::tool {
namespace {

using rdb::StreamId;

// These chain a part onto a hash.
std::uint64_t chain(std::uint64_t hash, std::uint64_t number) {
  const std::array both = {hash, number};
  return hash_bytes({reinterpret_cast<const char*>(both.data()), sizeof both}, 0);
}
std::uint64_t chain(std::uint64_t hash, std::string_view bytes) {
  return chain(hash, hash_bytes(bytes, 0));
}
std::uint64_t chain(std::uint64_t hash, StreamId id) {
  return chain(chain(hash, id.ms), id.sequence);
}
std::uint64_t chain(std::uint64_t hash, UnixMillis time) {
  return chain(hash, static_cast<std::uint64_t>(to_unix_ms(time)));
}

// The sum of a hash for each fact about the value, so that their order does not count. Where it
// must, as in a list, the position is a part of the fact.
class Digest final : public rdb::ValueVisitor {
 public:
  Digest(bool ordered, UnixMillis as_of) : ordered_(ordered), as_of_(as_of) {}

  std::optional<std::uint64_t> result() const {
    return facts_ == 0 ? std::nullopt : std::optional(sum_);
  }

 private:
  enum Fact : std::uint64_t {
    kString,
    kElement,
    kField,
    kMember,
    kEntry,
    kSummary,
    kGroup,
    kPending,
    kConsumer,
    kOwned,
    kReleased,
    kModuleItem
  };

  template <typename... Parts>
  std::uint64_t add(Fact fact, Parts... parts) {
    std::uint64_t hash = fact;
    ((hash = chain(hash, parts)), ...);
    sum_ += hash;
    ++facts_;
    return hash;
  }

  // Where pieces end depends on the compression.
  void begin_string(std::uint64_t size) override {
    string_bytes_ = string_bytes_left_ = size;
    if (size == 0) add(kString, facts_, hash_bytes("", 0));
  }
  void string_piece(std::string_view piece) override {
    if (piece.empty()) return;
    if (piece.size() == string_bytes_) {
      add(kString, facts_, hash_bytes(piece, 0));
      return;
    }
    if (string_bytes_left_ == string_bytes_) XXH3_64bits_reset(&string_);
    XXH3_64bits_update(&string_, piece.data(), piece.size());
    string_bytes_left_ -= piece.size();
    if (string_bytes_left_ == 0) add(kString, facts_, std::uint64_t{XXH3_64bits_digest(&string_)});
  }

  void element(std::string_view bytes) override { add(kElement, ordered_ ? facts_ : 0, bytes); }
  void field(std::string_view name, std::string_view value, Expiry expiry) override {
    const UnixMillis end = expiry.value_or(UnixMillis::max());
    if (end >= as_of_) add(kField, name, value, end);
  }
  void scored_member(std::string_view member, double score) override {
    // A listpack does not keep the sign of zero.
    add(kMember, member, std::bit_cast<std::uint64_t>(score == 0 ? 0.0 : score));
  }

  void stream_entry(StreamId id, std::span<const std::string_view> words, bool) override {
    std::uint64_t hash = 0;
    for (const std::string_view word : words) hash = chain(hash, word);
    add(kEntry, id, hash);
  }
  void stream_summary(const rdb::StreamSummary& summary) override {
    add(kSummary, summary.last_id, summary.max_deleted_id, summary.entries_added);
  }
  void stream_group(std::string_view name, StreamId last_id,
                    std::optional<std::uint64_t> entries_read) override {
    group_ = add(kGroup, name, last_id, entries_read.value_or(rdb::kUnknownEntriesRead));
    released_ = 0;
  }
  void stream_pending(StreamId id, UnixMillis delivered, std::uint64_t deliveries) override {
    add(kPending, group_, id, delivered, deliveries);
  }
  void stream_consumer(std::string_view name, UnixMillis, std::optional<UnixMillis>) override {
    consumer_ = add(kConsumer, group_, name);
  }
  void stream_owned(StreamId id) override { add(kOwned, consumer_, id); }
  void stream_released(StreamId id) override { add(kReleased, group_, released_++, id); }

  void module_value(rdb::ModuleReader& items) override {
    add(kModuleItem, std::uint64_t{items.version()});
    while (!items.at_end()) {
      if (items.peek() == rdb::ModuleTag::kString) {
        items.read_string([&](std::uint64_t size) { begin_string(size); },
                          [&](std::string_view piece) { string_piece(piece); });
      } else {
        add(kModuleItem, facts_, read_number(items));
      }
    }
  }

  static std::uint64_t read_number(rdb::ModuleReader& items) {
    switch (items.peek()) {
      case rdb::ModuleTag::kFloat:
        return std::bit_cast<std::uint32_t>(items.read_float());
      case rdb::ModuleTag::kDouble:
        return std::bit_cast<std::uint64_t>(items.read_double());
      default:
        return items.read_unsigned();
    }
  }

  XXH3_state_t string_{};
  const bool ordered_;
  const UnixMillis as_of_;
  std::uint64_t sum_ = 0;
  std::uint64_t facts_ = 0;
  std::uint64_t string_bytes_ = 0;
  std::uint64_t string_bytes_left_ = 0;
  std::uint64_t group_ = 0;
  std::uint64_t consumer_ = 0;
  std::uint64_t released_ = 0;
};

}  // namespace

std::optional<std::uint64_t> digest_value(RdbFile& file, const RdbRecord& key, UnixMillis as_of) {
  Digest digest(key.type == ValueType::kList, as_of);
  if (key.type_byte == rdb::TypeByte::kArray) {
    file.read_payload(key, digest);
  } else {
    file.reader().read_value(digest);
  }
  return digest.result();
}

}  // namespace spillway::tool
