#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "commands/access/user.h"
#include "config/settings.h"
#include "storage/file/file_system.h"

// Users as they are written down: in the ACL file, or in the `user` lines of the config file.
namespace spillway {

using Users = std::map<std::string, std::shared_ptr<User>, std::less<>>;

constexpr std::string_view kDefaultUser = "default";

// The default user where nothing defines it. It may do anything, given `requirepass`.
User implied_default_user(const Settings& settings);

// All that the settings define, the default user included. Throws SettingError, which names the
// line and holds no password.
Users read_users(const Settings& settings, FileSystem& files);

// Replaces the ACL file in one step. Throws StorageError.
void write_acl_file(const Users& users, const Settings& settings, FileSystem& files);

std::string acl_file_line(const User& user);
std::string config_file_line(const User& user);

}  // namespace spillway
