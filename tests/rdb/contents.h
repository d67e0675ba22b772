#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/socket_client.h"

// What a server holds, in words that do not depend on which server it is.
namespace spillway {

using Description = std::vector<std::string>;
// By database and name.
using Contents = std::map<std::string, Description>;

enum class Encodings : bool { kIgnored, kCompared };

Description describe_key(SocketClient& client, const std::string& key,
                         Encodings encodings = Encodings::kIgnored);
Contents read_contents(SocketClient& client, Encodings encodings = Encodings::kIgnored);

// Names each key that differs, and its first difference.
void expect_same(const Contents& actual, const Contents& expected);

}  // namespace spillway
