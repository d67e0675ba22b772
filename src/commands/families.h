#pragma once

#include <span>

#include "commands/command_spec.h"

// The rows of each file of commands. The command table lists them all, under their groups.
namespace spillway {

std::span<const CommandSpec> string_commands();
std::span<const CommandSpec> assignment_commands();
std::span<const CommandSpec> counter_commands();
std::span<const CommandSpec> lcs_commands();

std::span<const CommandSpec> key_commands();
std::span<const CommandSpec> expiry_commands();
std::span<const CommandSpec> scan_commands();
std::span<const CommandSpec> object_commands();

std::span<const CommandSpec> connection_commands();
std::span<const CommandSpec> database_commands();
std::span<const CommandSpec> admin_commands();
std::span<const CommandSpec> introspection_commands();
std::span<const CommandSpec> memory_commands();
std::span<const CommandSpec> transaction_commands();

std::span<const CommandSpec> bitmap_commands();
std::span<const CommandSpec> bitfield_commands();

std::span<const CommandSpec> geo_commands();
std::span<const CommandSpec> geo_search_commands();

std::span<const CommandSpec> hash_commands();
std::span<const CommandSpec> field_expiry_commands();
std::span<const CommandSpec> field_exchange_commands();

std::span<const CommandSpec> hyperloglog_commands();

std::span<const CommandSpec> list_commands();
std::span<const CommandSpec> list_pop_commands();

std::span<const CommandSpec> set_commands();
std::span<const CommandSpec> set_algebra_commands();

std::span<const CommandSpec> sort_commands();

std::span<const CommandSpec> stream_commands();
std::span<const CommandSpec> stream_read_commands();
std::span<const CommandSpec> stream_group_commands();
std::span<const CommandSpec> stream_pending_commands();
std::span<const CommandSpec> stream_info_commands();

std::span<const CommandSpec> zset_commands();
std::span<const CommandSpec> zset_range_commands();
std::span<const CommandSpec> zset_pop_commands();
std::span<const CommandSpec> zset_algebra_commands();

std::span<const CommandSpec> acl_commands();

std::span<const CommandSpec> activity_commands();

std::span<const CommandSpec> client_commands();
std::span<const CommandSpec> client_admin_commands();
std::span<const CommandSpec> tracking_commands();

std::span<const CommandSpec> pubsub_commands();

std::span<const CommandSpec> eval_commands();
std::span<const CommandSpec> function_commands();

std::span<const CommandSpec> bloom_commands();
std::span<const CommandSpec> cuckoo_commands();
std::span<const CommandSpec> count_min_commands();
std::span<const CommandSpec> top_k_commands();
std::span<const CommandSpec> module_commands();

std::span<const CommandSpec> replication_commands();
std::span<const CommandSpec> wait_commands();

std::span<const CommandSpec> dump_commands();
std::span<const CommandSpec> save_commands();
std::span<const CommandSpec> pin_commands();

}  // namespace spillway
