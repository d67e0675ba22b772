#include "bench/request_template.h"

#include <absl/strings/strip.h>

#include <charconv>
#include <stdexcept>

#include "bench/digits.h"
#include "spillway/resp/encoding.h"
#include "spillway/text.h"

namespace spillway::bench {

RequestTemplate::RequestTemplate(std::span<const std::string> words, const Values& values,
                                 std::uint64_t fields)
    : values_(&values), fields_(fields) {
  for (std::uint64_t power = 10; power < fields; power *= 10) {
    ++index_digits_;
    index_min_ = power;
  }

  ByteBuffer encoded;
  resp::append_header(encoded, '*', static_cast<std::int64_t>(words.size()));
  for (const std::string& word : words) {
    std::vector<Gap> gaps;
    const std::string expanded = expand(word, gaps);
    resp::append_bulk(encoded, expanded);
    const std::size_t start = encoded.size() - expanded.size() - 2;
    for (const Gap& gap : gaps) gaps_.push_back({gap.filling, start + gap.offset});
  }
  encoded_ = encoded.view();
}

std::string RequestTemplate::expand(std::string_view word, std::vector<Gap>& gaps) const {
  std::string expanded;
  absl::string_view rest(word.data(), word.size());
  const auto leave_gap = [&](Filling filling, std::size_t bytes) {
    gaps.push_back({filling, expanded.size()});
    expanded.append(bytes, '?');
  };
  while (!rest.empty()) {
    if (absl::ConsumePrefix(&rest, "{key}")) {
      expanded += "key:";
      leave_gap(Filling::kId, kDigits);
    } else if (absl::ConsumePrefix(&rest, "{id}")) {
      leave_gap(Filling::kId, kDigits);
    } else if (absl::ConsumePrefix(&rest, "{field}")) {
      leave_gap(Filling::kField, kDigits);
    } else if (absl::ConsumePrefix(&rest, "{index}")) {
      leave_gap(Filling::kIndex, index_digits_);
    } else if (absl::ConsumePrefix(&rest, "{number}")) {
      leave_gap(Filling::kNumber, kDigits);
    } else if (absl::ConsumePrefix(&rest, "{value}")) {
      leave_gap(Filling::kValue, values_->value_bytes());
    } else if (absl::ConsumePrefix(&rest, "{{")) {
      expanded += '{';
    } else if (rest.front() == '{') {
      throw std::invalid_argument("unknown placeholder in " + quote(word) +
                                  ": use {key}, {id}, {field}, {index}, {number}, {value} or {{");
    } else {
      expanded += rest.front();
      rest.remove_prefix(1);
    }
  }
  return expanded;
}

std::uint64_t RequestTemplate::append_to(ByteBuffer& out, KeyChooser& keys, Random& random) const {
  // Servers refuse an integer with a leading zero.
  constexpr std::uint64_t kNumberMin = kDigitsBound / 10;

  char* const request = out.room(encoded_.size()).data();
  out.extend(encoded_.copy(request, encoded_.size()));
  std::uint64_t key = 0;
  for (const Gap& gap : gaps_) {
    char* const place = request + gap.offset;
    switch (gap.filling) {
      case Filling::kId:
        key = keys.next_key(random);
        put_digits(place, key);
        break;
      case Filling::kField:
        put_digits(place, keys.field(random));
        break;
      case Filling::kIndex:
        std::to_chars(place, place + index_digits_,
                      index_min_ + random.below(fields_ - index_min_));
        break;
      case Filling::kNumber:
        put_digits(place, kNumberMin + random.below(kDigitsBound - kNumberMin));
        break;
      case Filling::kValue:
        values_->put(place, key);
        break;
    }
  }
  return key;
}

}  // namespace spillway::bench
