target_sources(spillway_commands PRIVATE
  access_control.cpp
  acl_commands.cpp
  acl_handlers.cpp
  command_rules.cpp
  denial.cpp
  denial_log.cpp
  passwords.cpp
  patterns.cpp
  selector.cpp
  user.cpp
  user_definitions.cpp
  user_replies.cpp)
target_link_libraries(spillway_commands PRIVATE OpenSSL::Crypto)
