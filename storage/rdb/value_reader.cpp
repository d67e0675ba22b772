#include "storage/rdb/value_reader.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "storage/rdb/packed.h"
#include "storage/rdb/stream_reader.h"

namespace spillway::rdb {

void ValueReader::read(TypeByte type, unsigned version, ValueVisitor* visitor) {
  visitor_ = visitor;
  const auto read_each = [&](auto read_one) {
    for (std::uint64_t left = input_.length(); left > 0; --left) read_one();
  };
  switch (type) {
    case TypeByte::kString:
      return read_string();
    case TypeByte::kList:
    case TypeByte::kSet:
      return read_each([&] { read_element(); });
    case TypeByte::kListZiplist:
      return read_packed_elements<Ziplist>();
    case TypeByte::kListOfZiplists:
      return read_each([&] { read_packed_elements<Ziplist>(); });
    case TypeByte::kListOfListpacks:
      return read_each([&] { read_list_node(); });
    case TypeByte::kSetIntset:
      return read_packed_elements<Intset>();
    case TypeByte::kSetListpack:
      return read_packed_elements<Listpack>();
    case TypeByte::kZset:
    case TypeByte::kZsetWithTextScores:
      return read_zset(type == TypeByte::kZsetWithTextScores);
    case TypeByte::kZsetZiplist:
      return read_packed_zset<Ziplist>();
    case TypeByte::kZsetListpack:
      return read_packed_zset<Listpack>();
    case TypeByte::kHash:
      return read_hash(FieldTimes::kNone);
    case TypeByte::kEarlyExpiringHash:
      return read_hash(version == kValkeyVersion ? FieldTimes::kAfter
                                                 : FieldTimes::kAbsoluteBefore);
    case TypeByte::kExpiringHash:
      return read_hash(FieldTimes::kRelativeBefore);
    case TypeByte::kHashZipmap:
      return read_packed_hash<Zipmap>();
    case TypeByte::kHashZiplist:
      return read_packed_hash<Ziplist>();
    case TypeByte::kHashListpack:
      return read_packed_hash<Listpack>();
    case TypeByte::kExpiringHashListpack:
      // A hint of the soonest time, which may be stale.
      input_.little_endian<std::int64_t>();
      [[fallthrough]];
    case TypeByte::kEarlyExpiringHashListpack:
      return read_packed_expiring_hash();
    case TypeByte::kArray:
      return skip_array();
    default:
      return read_stream(input_, type, visitor);
  }
}

std::string_view ValueReader::string() {
  if (visitor_ != nullptr) return input_.string();
  input_.skip_string();
  return {};
}

std::string_view ValueReader::string(ByteBuffer& copy) {
  return visitor_ != nullptr ? input_.string(copy) : string();
}

void ValueReader::read_string() {
  if (visitor_ == nullptr) return input_.skip_string();
  input_.string_in_pieces([&](std::uint64_t size) { visitor_->begin_string(size); },
                          [&](std::string_view piece) { visitor_->string_piece(piece); });
}

void ValueReader::read_element() {
  const std::string_view bytes = string();
  if (visitor_ != nullptr) visitor_->element(bytes);
}

void ValueReader::read_list_node() {
  constexpr std::uint64_t kBare = 1;
  constexpr std::uint64_t kPacked = 2;
  const std::uint64_t kind = input_.length();
  if (kind != kBare && kind != kPacked) input_.fail("a list has a node of an unknown kind");
  kind == kBare ? read_element() : read_packed_elements<Listpack>();
}

void ValueReader::read_hash(FieldTimes times) {
  const bool timed_before =
      times == FieldTimes::kAbsoluteBefore || times == FieldTimes::kRelativeBefore;
  const std::uint64_t base =
      times == FieldTimes::kRelativeBefore ? input_.little_endian<std::uint64_t>() - 1 : 0;
  for (std::uint64_t left = input_.length(); left > 0; --left) {
    Expiry expiry;
    if (const std::uint64_t time = timed_before ? input_.length() : 0; time != 0) {
      expiry = field_expiry(static_cast<std::int64_t>(base + time), /*none=*/-1);
    }
    const std::string_view name = string(name_);
    const std::string_view value = times == FieldTimes::kAfter ? string(value_) : string();
    if (times == FieldTimes::kAfter) {
      expiry = field_expiry(input_.little_endian<std::int64_t>(), /*none=*/-1);
    }
    if (visitor_ != nullptr) visitor_->field(name, value, expiry);
  }
}

void ValueReader::read_zset(bool text_scores) {
  for (std::uint64_t left = input_.length(); left > 0; --left) {
    const std::string_view member = string(name_);
    const double score =
        checked_score(text_scores ? read_text_score() : input_.little_endian<double>());
    if (visitor_ != nullptr) visitor_->scored_member(member, score);
  }
}

void ValueReader::skip_array() {
  enum Tag : std::uint8_t { kString, kInteger, kDouble, kShortString };
  std::uint64_t left = input_.length();
  const std::uint64_t has_last_index = input_.length();
  if (has_last_index > 1) input_.fail("an array has an unknown flag");
  if (has_last_index == 1) input_.length();
  for (; left > 0; --left) {
    input_.length();  // The index.
    const std::uint64_t tag = input_.length();
    if (tag > kShortString) input_.fail("an array has an element of an unknown kind");
    if (tag == kInteger || tag == kDouble) {
      input_.bytes(8);
    } else {
      input_.skip_string();
    }
  }
}

template <typename Form>
void ValueReader::read_packed_elements() {
  PackedEntry::Digits digits;
  for (Form entries(input_); !entries.done();) {
    const PackedEntry entry = entries.take();
    if (visitor_ != nullptr) visitor_->element(entry.text(digits));
  }
}

template <typename Form>
void ValueReader::read_packed_hash() {
  std::array<PackedEntry::Digits, 2> digits;
  for (Form entries(input_); !entries.done();) {
    const PackedEntry name = entries.take();
    const PackedEntry value = entries.take();
    if (visitor_ != nullptr) visitor_->field(name.text(digits[0]), value.text(digits[1]), {});
  }
}

void ValueReader::read_packed_expiring_hash() {
  std::array<PackedEntry::Digits, 2> digits;
  for (Listpack entries(input_); !entries.done();) {
    const PackedEntry name = entries.take();
    const PackedEntry value = entries.take();
    const Expiry expiry = field_expiry(entries.take_integer(), /*none=*/0);
    if (visitor_ != nullptr) visitor_->field(name.text(digits[0]), value.text(digits[1]), expiry);
  }
}

template <typename Form>
void ValueReader::read_packed_zset() {
  PackedEntry::Digits digits;
  for (Form entries(input_); !entries.done();) {
    const PackedEntry member = entries.take();
    const PackedEntry stored = entries.take();
    const double score = stored.is_number() ? static_cast<double>(stored.number)
                                            : checked_score(parse_score(stored.bytes));
    if (visitor_ != nullptr) visitor_->scored_member(member.text(digits), score);
  }
}

double ValueReader::read_text_score() {
  using Limits = std::numeric_limits<double>;
  constexpr std::array kSpecial = {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()};
  constexpr std::size_t kFirstSpecial = 253;
  const std::size_t size = input_.byte();
  return size >= kFirstSpecial ? kSpecial[size - kFirstSpecial] : parse_score(input_.bytes(size));
}

double ValueReader::parse_score(std::string_view text) const {
  double score = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), score);
  if (error != std::errc() || end != text.end()) input_.fail("a score is not a number");
  return score;
}

double ValueReader::checked_score(double score) const {
  if (std::isnan(score)) input_.fail("a score is not a number");
  return score;
}

Expiry ValueReader::field_expiry(std::int64_t ms, std::int64_t none) const {
  if (ms == none) return std::nullopt;
  if (ms < 0) input_.fail("a field has an impossible expiry");
  return from_unix_ms(ms);
}

}  // namespace spillway::rdb
