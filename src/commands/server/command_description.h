#pragma once

#include <string_view>
#include <vector>

#include "commands/command_table.h"
#include "spillway/resp/reply_writer.h"

// Rows of the command table, in the shapes that COMMAND gives them.
namespace spillway {

// One element of COMMAND INFO's reply.
void write_command_info(resp::ReplyWriter& reply, const Command& command);

// One name and value of COMMAND DOCS's reply.
void write_command_docs(resp::ReplyWriter& reply, const Command& command);

void write_key_flags(resp::ReplyWriter& reply, Access access);

// By its name without the "@", in any letter case. Acl::kNone if there is none.
Acl acl_category_named(std::string_view name);
std::vector<std::string_view> acl_category_names();

}  // namespace spillway
