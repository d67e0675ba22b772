#include "commands/string/increx.h"

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "commands/expiry_options.h"
#include "commands/numbers.h"
#include "commands/option_parser.h"
#include "commands/string/string_access.h"
#include "commands/string/string_effects.h"

namespace spillway {
namespace {

struct Options {
  std::optional<std::int64_t> by_integer;
  std::optional<long double> by_float;
  std::optional<std::string_view> lower;
  std::optional<std::string_view> upper;
  bool saturate = false;
  Choice<ExpiryOption> expiry;
  bool only_first_expiry = false;

  bool match(OptionParser& option) {
    return match_increment(option) || option.text("lbound", lower) ||
           option.text("ubound", upper) || option.flag("saturate", saturate) ||
           option.choice(kTimeOptions, expiry) ||
           (!only_first_expiry && option.choice(kPersistOption, expiry)) ||
           (expiry.kind != ExpiryOption::kPersist && option.flag("enx", only_first_expiry));
  }

  bool match_increment(OptionParser& option) {
    if (by_integer || by_float) return false;
    if (option.keyword("byfloat", 1)) {
      by_float = to_long_double(option.take(), "ERR Increment is not a valid float");
      if (std::isinf(*by_float)) throw CommandError("ERR BYFLOAT increment cannot be Infinity");
      return true;
    }
    return option.integer("byint", by_integer, {},
                          "ERR Increment is not an integer or out of range");
  }
};

// What BYINT and BYFLOAT do differently. A sum or difference that overflows is absent.
struct Integers {
  using Number = std::int64_t;
  static constexpr const char* kBadLower = "ERR LBOUND is not an integer or out of range";
  static constexpr const char* kBadUpper = "ERR UBOUND is not an integer or out of range";
  static constexpr const char* kStepOverflow = "ERR applied increment would overflow";

  static Number parse(std::string_view text, const char* error) { return to_integer(text, error); }
  static Number parse_stored(std::string_view text) { return to_integer(text); }
  static std::optional<Number> add(Number left, Number right) {
    return __builtin_add_overflow(left, right, &left) ? std::nullopt : std::optional(left);
  }
  static std::optional<Number> subtract(Number left, Number right) {
    return __builtin_sub_overflow(left, right, &left) ? std::nullopt : std::optional(left);
  }
  static void write(resp::ReplyWriter& reply, Number number) { reply.integer(number); }
};

struct Floats {
  using Number = long double;
  static constexpr const char* kBadLower = "ERR LBOUND is not a valid float";
  static constexpr const char* kBadUpper = "ERR UBOUND is not a valid float";
  static constexpr const char* kStepOverflow = "ERR applied increment would be Infinity";

  static Number parse(std::string_view text, const char* error) {
    return to_long_double(text, error);
  }
  static Number parse_stored(std::string_view text) {
    const Number number = to_long_double(text);
    if (std::isinf(number)) throw CommandError("ERR value cannot be Infinity");
    return number;
  }
  static std::optional<Number> add(Number left, Number right) {
    return std::isfinite(left + right) ? std::optional(left + right) : std::nullopt;
  }
  static std::optional<Number> subtract(Number left, Number right) { return add(left, -right); }
  static void write(resp::ReplyWriter& reply, Number number) { reply.real(to_decimal(number)); }
};

void store_count(CommandContext& ctx, const Options& options, const Key& key,
                 std::string_view digits, ExpiryChange change) {
  const bool had_expiry = key.expiry().has_value();
  if (options.only_first_expiry && had_expiry) change = kKeepExpiry;
  store_string(ctx, key, digits, change);
  if (!ctx.unit().wants(EventClass::kString | EventClass::kGeneric) || deletes(ctx, change)) return;
  ctx.notify(EventClass::kString, options.by_float ? "incrbyfloat" : "incrby", key.name());
  if (change.expiry || (!change.keep && had_expiry)) {
    ctx.notify(EventClass::kGeneric, change.expiry ? "expire" : "persist", key.name());
  }
}

template <typename Arithmetic, typename Number = typename Arithmetic::Number>
void add_within_bounds(CommandContext& ctx, const Options& options, Number increment) {
  const Number lower = options.lower ? Arithmetic::parse(*options.lower, Arithmetic::kBadLower)
                                     : std::numeric_limits<Number>::lowest();
  const Number upper = options.upper ? Arithmetic::parse(*options.upper, Arithmetic::kBadUpper)
                                     : std::numeric_limits<Number>::max();
  if (lower > upper) throw CommandError("ERR LBOUND can't be greater than UBOUND");
  if (options.only_first_expiry && !options.expiry.kind) {
    throw CommandError("ERR ENX flag requires an expiration");
  }
  const ExpiryChange change = to_expiry_change(ctx, options.expiry, kKeepExpiry);
  const Key key = ctx.key(1, ValueType::kString, Lookup::kWrite);
  const Number before = key.exists() ? Arithmetic::parse_stored(number_text(key)) : 0;

  const std::optional<Number> sum = Arithmetic::add(before, increment);
  const bool too_high = sum ? *sum > upper : increment > 0;
  const bool too_low = sum ? *sum < lower : increment < 0;
  const bool refused = (too_high || too_low) && !options.saturate;
  const Number after = refused ? before : too_high ? upper : too_low ? lower : *sum;
  const std::optional<Number> step = Arithmetic::subtract(after, before);
  if (!step) throw CommandError(Arithmetic::kStepOverflow);

  if (!refused) store_count(ctx, options, key, to_decimal(after), change);
  ctx.reply().array(2);
  Arithmetic::write(ctx.reply(), after);
  Arithmetic::write(ctx.reply(), *step);
}

}  // namespace

void increx(CommandContext& ctx) {
  Options options;
  parse_options<Repeats::kRefused>(ctx.args(), 2,
                                   [&](OptionParser& option) { return options.match(option); });
  if (options.by_float) {
    add_within_bounds<Floats>(ctx, options, *options.by_float);
  } else {
    add_within_bounds<Integers>(ctx, options, options.by_integer.value_or(1));
  }
}

}  // namespace spillway
