#pragma once

#include "commands/access/denial_log.h"
#include "commands/access/user.h"
#include "spillway/clock.h"
#include "spillway/resp/reply_writer.h"

// The shapes of ACL GETUSER and ACL LOG.
namespace spillway {

void write_user(resp::ReplyWriter& reply, const User& user);
void write_log_entry(resp::ReplyWriter& reply, const DenialLog::Entry& entry, UnixMillis now);

}  // namespace spillway
