#include "values/string/hyperloglog.h"

#include <algorithm>
#include <limits>

#include "spillway/endian.h"
#include "values/string/hll_dense.h"
#include "values/string/hll_sparse.h"
#include "values/string/string_value.h"

namespace spillway {
namespace {

constexpr std::size_t kHeaderBytes = 16;
constexpr std::size_t kSoundBytesMax = kHeaderBytes + hll::sparse::kBytesMax;
static_assert(kSoundBytesMax <= String::kEditedPlainBytesMax, "a sound one is never chunked");

}  // namespace

HyperLogLog::HyperLogLog(Body& body, std::size_t sparse_bytes_max)
    : body_(&body), sparse_bytes_max_(sparse_bytes_max) {
  static_assert(sizeof(Header) == kHeaderBytes);
  const String string(body);
  if (string.size() >= kHeaderBytes) {
    string.read(0, {reinterpret_cast<char*>(&header_), kHeaderBytes});
  }
}

bool HyperLogLog::recognised() const {
  if (String(*body_).size() < kHeaderBytes || header_.magic != Header().magic) return false;
  return dense() ? payload().size() == hll::dense::kBytes : header_.form == Form::kSparse;
}

std::string_view HyperLogLog::payload() const {
  const std::size_t size = String(*body_).size();
  if (size == 0) return hll::sparse::kAllZeros;
  return size > kSoundBytesMax ? std::string_view() : body_->head().bytes.substr(kHeaderBytes);
}

HyperLogLog::Outcome HyperLogLog::add(std::span<const std::string_view> elements) {
  const auto observe = [&](std::size_t index) { return hll::observe(elements[index]); };
  return dense() ? raise_dense(0, elements.size(), observe)
                 : raise_sparse(elements.size(), observe);
}

HyperLogLog::Outcome HyperLogLog::assign(const hll::Registers& registers, bool as_dense) {
  if (as_dense || dense()) {
    outdate_count();
    store_dense(registers);
    return Outcome::kChanged;
  }
  const Outcome outcome = raise_sparse(registers.size(), [&](std::size_t index) {
    return hll::Observation{index, registers[index]};
  });
  if (outcome != Outcome::kUnchanged) return outcome;
  outdate_count();
  write(payload().size());
  return Outcome::kChanged;
}

bool HyperLogLog::make_dense() {
  if (dense()) return true;
  hll::Registers registers{};
  if (!merge_into(registers)) return false;
  store_dense(registers);
  return true;
}

std::optional<std::int64_t> HyperLogLog::count() {
  if (header_.count >= 0) return header_.count;
  std::optional<hll::Histogram> histogram;
  if (dense()) {
    hll::Registers registers{};
    hll::dense::merge(payload().data(), registers);
    histogram = hll::histogram_of(registers);
  } else {
    histogram = hll::sparse::histogram_of(payload());
  }
  if (!histogram) return std::nullopt;
  header_.count = hll::estimate(*histogram);
  write(payload().size());
  return header_.count;
}

bool HyperLogLog::merge_into(hll::Registers& registers) const {
  if (!dense()) return hll::sparse::merge(payload(), registers);
  hll::dense::merge(payload().data(), registers);
  return true;
}

HyperLogLog::Outcome HyperLogLog::raise_sparse(std::size_t end, Observe observe) {
  using Raised = hll::sparse::Editor::Raised;
  hll::sparse::Editor editor(payload(), std::max(sparse_bytes_max_, kHeaderBytes) - kHeaderBytes);
  bool changed = body_->head().bytes.empty();
  for (std::size_t next = 0; next < end; ++next) {
    const hll::Observation observation = observe(next);
    const Raised raised = observation.value == 0 ? Raised::kNo : editor.raise(observation);
    if (raised == Raised::kCorrupt) return Outcome::kCorrupt;
    if (raised == Raised::kNeedsDense) {
      hll::Registers registers{};
      if (!hll::sparse::merge(editor.runs(), registers)) return Outcome::kCorrupt;
      store_dense(registers);
      raise_dense(next, end, observe);
      return Outcome::kPromoted;
    }
    changed = changed || raised == Raised::kYes;
  }
  if (!changed) return Outcome::kUnchanged;
  outdate_count();
  editor.runs().copy(write(editor.runs().size()), editor.runs().size());
  return Outcome::kChanged;
}

HyperLogLog::Outcome HyperLogLog::raise_dense(std::size_t first, std::size_t end, Observe observe) {
  const char* packed = payload().data();
  char* writable = nullptr;
  for (; first < end; ++first) {
    const hll::Observation observation = observe(first);
    if (hll::dense::get(packed, observation.index) >= observation.value) continue;
    if (writable == nullptr) {
      outdate_count();
      packed = writable = write(hll::dense::kBytes);
    }
    hll::dense::set(writable, observation);
  }
  return writable != nullptr ? Outcome::kChanged : Outcome::kUnchanged;
}

void HyperLogLog::store_dense(const hll::Registers& registers) {
  header_.form = Form::kDense;
  hll::dense::pack(registers, write(hll::dense::kBytes));
}

void HyperLogLog::outdate_count() { header_.count |= std::numeric_limits<std::int64_t>::min(); }

char* HyperLogLog::write(std::size_t payload_bytes) {
  if (!body_->head().spliced) body_->set_string_form(/*spliced=*/true, /*chunked=*/false);
  char* const bytes = body_->resize_head(kHeaderBytes + payload_bytes);
  store(bytes, header_);
  return bytes + kHeaderBytes;
}

}  // namespace spillway
