#include "commands/bitmap/bitop.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/string/string_access.h"
#include "values/string/bit_runs.h"
#include "values/string/string_value.h"

namespace spillway {
namespace {

using enum BitOperator;

constexpr std::size_t kFirstSource = 3;
// Enough pages to read ahead in, and few enough for the processor's cache.
constexpr std::size_t kBlockBytes = 256 * String::kChunkBytes;

enum class Sources : std::uint8_t { kAny, kOne, kSeveral };

// The result starts as all ones or all zeros, takes in the other sources, and then the first.
struct Operation {
  std::string_view name;
  Sources sources;
  bool starts_as_ones;
  BitOperator others;
  BitOperator first;
  // Bits that several sources have are cleared at the end.
  bool exclusive = false;
};

constexpr Operation kOperations[] = {
    {"AND", Sources::kAny, true, kAnd, kAnd},
    {"OR", Sources::kAny, false, kOr, kOr},
    {"XOR", Sources::kAny, false, kXor, kXor},
    {"NOT", Sources::kOne, true, kAndNot, kAndNot},
    {"DIFF", Sources::kSeveral, true, kAndNot, kAnd},
    {"DIFF1", Sources::kSeveral, false, kOr, kAndNot},
    {"ANDOR", Sources::kSeveral, false, kOr, kAnd},
    {"ONE", Sources::kAny, false, kOr, kOr, true},
};

const Operation& parse_operation(const Arguments& args) {
  const Operation* const operation =
      std::ranges::find_if(kOperations, [&](const Operation& row) { return args.is(1, row.name); });
  if (operation == std::end(kOperations)) throw CommandError(errors::kSyntax);
  const bool several = args.size() > kFirstSource + 1;
  if (operation->sources == (several ? Sources::kOne : Sources::kSeveral)) {
    throw CommandError(fmt::format("ERR BITOP {} must be called with {}.", operation->name,
                                   several ? "a single source key" : "at least two source keys"));
  }
  return *operation;
}

// Works out the result one block at a time.
class Combiner {
 public:
  Combiner(const Operation& operation, std::span<const Key> sources)
      : operation_(operation), sources_(sources) {}

  std::string_view block(std::size_t offset, std::size_t size) {
    result_.assign(size, operation_.starts_as_ones ? '\xff' : '\0');
    if (operation_.exclusive) repeated_.assign(size, '\0');
    for (const Key& source : sources_.subspan(1)) take_in(source, offset, operation_.others);
    take_in(sources_.front(), offset, operation_.first);
    if (operation_.exclusive) combine_bits(kAndNot, result_, repeated_);
    return result_;
  }

 private:
  void take_in(const Key& source, std::size_t offset, BitOperator how) {
    const Opened<String> string(source);
    // Of all the operators, only AND is affected by zeros.
    if (offset >= string.size() && how != kAnd) return;
    const std::string_view operand = string.view(offset, result_.size(), operand_);
    if (operation_.exclusive) {
      shared_ = result_;
      combine_bits(kAnd, shared_, operand);
      combine_bits(kOr, repeated_, shared_);
    }
    combine_bits(how, result_, operand);
  }

  const Operation& operation_;
  std::span<const Key> sources_;
  std::string result_;
  std::string operand_;
  std::string shared_;
  std::string repeated_;
};

}  // namespace

void bitop(CommandContext& ctx) {
  const Operation& operation = parse_operation(ctx.args());
  std::vector<Key> sources;
  sources.reserve(ctx.args().size() - kFirstSource);
  std::size_t size = 0;
  for (std::size_t index = kFirstSource; index < ctx.args().size(); ++index) {
    sources.push_back(ctx.key(index, ValueType::kString, Lookup::kRead));
    size = std::max(size, string_size(sources.back()));
  }

  Drafted<String> result(ctx.unit());
  if (size > 0) {
    // Redis calls the result raw, however short it is.
    result.draft().set_string_form(/*spliced=*/true, /*chunked=*/false);
    result.create(size);
  }
  Combiner combiner(operation, sources);
  for (std::size_t offset = 0; offset < size; offset += kBlockBytes) {
    result.fill(offset, combiner.block(offset, std::min(kBlockBytes, size - offset)));
  }
  result.draft().store_in(ctx.key(2, Lookup::kWrite));
  ctx.reply().count(size);
}

}  // namespace spillway
