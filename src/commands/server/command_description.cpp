#include "commands/server/command_description.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "commands/filters/module_commands.h"
#include "commands/server/usage.h"

namespace spillway {
namespace {

template <typename Set>
using Named = std::pair<Set, std::string_view>;

constexpr Named<Flag> kFlagNames[] = {
    {Flag::kWrite, "write"},
    {Flag::kReadOnly, "readonly"},
    {Flag::kDenyOom, "denyoom"},
    {Flag::kModule, "module"},
    {Flag::kAdmin, "admin"},
    {Flag::kPubSub, "pubsub"},
    {Flag::kNoScript, "noscript"},
    {Flag::kBlocking, "blocking"},
    {Flag::kLoading, "loading"},
    {Flag::kStale, "stale"},
    {Flag::kSkipMonitor, "skip_monitor"},
    {Flag::kSkipSlowlog, "skip_slowlog"},
    {Flag::kFast, "fast"},
    {Flag::kNoAuth, "no_auth"},
    {Flag::kNoMandatoryKeys, "no_mandatory_keys"},
    {Flag::kNoAsyncLoading, "no_async_loading"},
    {Flag::kNoMulti, "no_multi"},
    {Flag::kAllowBusy, "allow_busy"},
};

constexpr Named<Acl> kCategoryNames[] = {
    {Acl::kKeyspace, "@keyspace"},
    {Acl::kRead, "@read"},
    {Acl::kWrite, "@write"},
    {Acl::kSet, "@set"},
    {Acl::kSortedSet, "@sortedset"},
    {Acl::kList, "@list"},
    {Acl::kHash, "@hash"},
    {Acl::kString, "@string"},
    {Acl::kBitmap, "@bitmap"},
    {Acl::kHyperLogLog, "@hyperloglog"},
    {Acl::kGeo, "@geo"},
    {Acl::kStream, "@stream"},
    {Acl::kPubSub, "@pubsub"},
    {Acl::kAdmin, "@admin"},
    {Acl::kFast, "@fast"},
    {Acl::kSlow, "@slow"},
    {Acl::kBlocking, "@blocking"},
    {Acl::kDangerous, "@dangerous"},
    {Acl::kConnection, "@connection"},
    {Acl::kTransaction, "@transaction"},
    {Acl::kScripting, "@scripting"},
    {Acl::kBloom, "@bloom"},
    {Acl::kCuckoo, "@cuckoo"},
    {Acl::kCountMin, "@cms"},
    {Acl::kTopK, "@topk"},
};

constexpr Named<Access> kAccessNames[] = {{Access::kRead, "access"},
                                          {Access::kUpdate, "update"},
                                          {Access::kInsert, "insert"},
                                          {Access::kDelete, "delete"}};

using Names = std::vector<std::string_view>;

template <typename Set, std::size_t kCount>
Names names_in(Set set, const Named<Set> (&table)[kCount]) {
  Names names;
  for (const auto& [member, name] : table) {
    if (has_any(set, member)) names.push_back(name);
  }
  return names;
}

void write_names(resp::ReplyWriter& reply, const Names& names) {
  reply.set(names.size());
  for (const std::string_view name : names) reply.status(name);
}

std::string_view access_mode(Access access) {
  if (has_any(access, Access::kBlind)) return has_any(access, Access::kDelete) ? "RM" : "OW";
  return has_any(access, Access::kUpdate | Access::kInsert | Access::kDelete | Access::kRefresh)
             ? "RW"
             : "RO";
}

Names key_flag_names(Access access) {
  Names names = names_in(access, kAccessNames);
  names.insert(names.begin(), access_mode(access));
  return names;
}

void write_flags(resp::ReplyWriter& reply, const CommandSpec& spec) {
  Names names = names_in(spec.flags, kFlagNames);
  if (std::ranges::any_of(spec.key_specs(), &KeySpec::movable)) names.emplace_back("movablekeys");
  write_names(reply, names);
}

// MIGRATE has a place for its one key, though its options may leave that unused.
bool has_place(const KeySpec& spec) {
  return !spec.movable() || std::cmp_equal(spec.last, spec.first);
}

// The first key, the last key and the step, which is all that older clients understand.
void write_key_range(resp::ReplyWriter& reply, std::span<const KeySpec> specs) {
  KeySpec range = {.step = 0};
  for (const KeySpec& spec : specs) {
    if (!has_place(spec)) continue;
    if (range.first == 0) {
      range = spec;
    } else if (spec.first == range.last + 1 && spec.step == range.step) {
      range.last = spec.last;
    }
  }
  reply.integer(range.first);
  reply.integer(range.last);
  reply.integer(range.step);
}

void write_tips(resp::ReplyWriter& reply, std::string_view tips) {
  const std::vector<std::string> words = split_words(tips).value();
  reply.set(words.size());
  for (const std::string& word : words) reply.bulk(word);
}

void write_search_step(resp::ReplyWriter& reply, std::string_view step, std::string_view type,
                       std::initializer_list<std::pair<std::string_view, int>> fields,
                       const char* keyword = nullptr) {
  reply.bulk(step);
  reply.map(2);
  reply.bulk("type");
  reply.bulk(type);
  reply.bulk("spec");
  reply.map(fields.size() + (keyword != nullptr ? 1 : 0));
  if (keyword != nullptr) {
    reply.bulk("keyword");
    reply.bulk(keyword);
  }
  for (const auto& [name, number] : fields) {
    reply.bulk(name);
    reply.integer(number);
  }
}

void write_key_spec(resp::ReplyWriter& reply, const KeySpec& spec) {
  Names flags = spec.not_key ? Names{"not_key"} : key_flag_names(spec.access);
  if (spec.actual_access != nullptr) flags.emplace_back("variable_flags");
  reply.map(3);
  reply.bulk("flags");
  write_names(reply, flags);
  if (spec.opaque && !has_place(spec)) {
    write_search_step(reply, "begin_search", "unknown", {});
    return write_search_step(reply, "find_keys", "unknown", {});
  }
  if (spec.keyword != nullptr) {
    write_search_step(reply, "begin_search", "keyword", {{"startfrom", spec.first}}, spec.keyword);
    return write_search_step(
        reply, "find_keys", "range",
        {{"lastkey", spec.last}, {"keystep", 1}, {"limit", spec.last < 0 ? 2 : 0}});
  }
  write_search_step(reply, "begin_search", "index",
                    {{"index", spec.counted ? spec.first - 1 : spec.first}});
  if (spec.counted) {
    write_search_step(reply, "find_keys", "keynum",
                      {{"keynumidx", 0}, {"firstkey", 1}, {"keystep", spec.step}});
  } else {
    const int last = spec.last < 0 ? spec.last : spec.last - spec.first;
    write_search_step(reply, "find_keys", "range",
                      {{"lastkey", last}, {"keystep", spec.step}, {"limit", 0}});
  }
}

void write_pair(resp::ReplyWriter& reply, std::string_view name, std::string_view value) {
  reply.bulk(name);
  reply.bulk(value);
}

// A value's type follows from its name.
std::string_view type_of(const Parameter& parameter, const CommandSpec& spec) {
  constexpr std::string_view kKeys[] = {"source", "destination", "src", "dst"};
  constexpr std::string_view kIntegers[] = {"count",        "cursor",    "seconds",
                                            "milliseconds", "numfields", "numkeys"};
  if (parameter.kind == Parameter::Kind::kWord) return "pure-token";
  if (parameter.kind == Parameter::Kind::kChoice) return "oneof";
  if (parameter.kind == Parameter::Kind::kBlock) return "block";
  const std::string& name = parameter.name;
  if (std::ranges::count(kIntegers, name) > 0) return "integer";
  if (name.starts_with("unix-time")) return "unix-time";
  if (name.ends_with("pattern")) return "pattern";
  const bool key =
      name.starts_with("key") || name.ends_with("key") || std::ranges::count(kKeys, name) > 0;
  return key && !spec.key_specs().empty() ? "key" : "string";
}

void write_parameters(resp::ReplyWriter& reply, const std::vector<Parameter>& parameters,
                      const CommandSpec& spec, std::size_t& keys_seen) {
  reply.bulk("arguments");
  reply.array(parameters.size());
  for (const Parameter& parameter : parameters) {
    const std::string_view type = type_of(parameter, spec);
    Names flags;
    if (parameter.optional) flags.emplace_back("optional");
    if (parameter.repeats) flags.emplace_back("multiple");
    if (parameter.token_repeats) flags.emplace_back("multiple_token");
    reply.map(std::size_t{3} + (type == "key") + !parameter.token.empty() + !flags.empty());
    write_pair(reply, "name", parameter.name);
    write_pair(reply, "type", type);
    if (parameter.parts.empty()) write_pair(reply, "display_text", parameter.name);
    if (type == "key") {
      reply.bulk("key_spec_index");
      reply.count(std::min(keys_seen++, spec.key_specs().size() - 1));
    }
    if (!parameter.token.empty()) write_pair(reply, "token", parameter.token);
    if (!flags.empty()) {
      reply.bulk("flags");
      write_names(reply, flags);
    }
    if (!parameter.parts.empty()) write_parameters(reply, parameter.parts, spec, keys_seen);
  }
}

}  // namespace

void write_command_info(resp::ReplyWriter& reply, const Command& command) {
  const CommandSpec& spec = *command.spec;
  reply.array(10);
  reply.bulk(spec.name);
  reply.integer(spec.arity);
  write_flags(reply, spec);
  write_key_range(reply, spec.key_specs());
  write_names(reply, names_in(spec.categories(), kCategoryNames));
  write_tips(reply, spec.tips);
  reply.set(spec.key_specs().size());
  for (const KeySpec& keys : spec.key_specs()) write_key_spec(reply, keys);
  command.subcommands.empty() ? reply.set(0) : reply.array(command.subcommands.size());
  for (const Command& subcommand : command.subcommands) write_command_info(reply, subcommand);
}

void write_command_docs(resp::ReplyWriter& reply, const Command& command) {
  const CommandSpec& spec = *command.spec;
  const bool has_arguments = !spec.usage.empty();
  const bool has_subcommands = !command.subcommands.empty();
  const bool in_module = spec.has(Flag::kModule);
  reply.bulk(spec.name);
  reply.map(std::size_t{3} + in_module + has_arguments + has_subcommands);
  write_pair(reply, "summary", spec.summary);
  write_pair(reply, "since", spec.since);
  write_pair(reply, "group", in_module ? "module" : command.group);
  if (in_module) write_pair(reply, "module", kBloomModuleName);
  if (has_arguments) {
    std::size_t keys_seen = 0;
    write_parameters(reply, parse_usage(spec.usage), spec, keys_seen);
  }
  if (!has_subcommands) return;
  reply.bulk("subcommands");
  reply.map(command.subcommands.size());
  for (const Command& subcommand : command.subcommands) write_command_docs(reply, subcommand);
}

void write_key_flags(resp::ReplyWriter& reply, Access access) {
  write_names(reply, key_flag_names(access));
}

Acl acl_category_named(std::string_view name) {
  for (const auto& [category, tag] : kCategoryNames) {
    if (equals_ignoring_case(name, tag.substr(1))) return category;
  }
  return Acl::kNone;
}

std::vector<std::string_view> acl_category_names() {
  Names names;
  for (const auto& [category, tag] : kCategoryNames) names.push_back(tag.substr(1));
  return names;
}

}  // namespace spillway
