#include "commands/command_spec.h"

#include <utility>

namespace spillway {

Acl CommandSpec::categories() const {
  constexpr std::pair<Flag, Acl> kImplied[] = {{Flag::kWrite, Acl::kWrite},
                                               {Flag::kAdmin, Acl::kAdmin | Acl::kDangerous},
                                               {Flag::kPubSub, Acl::kPubSub},
                                               {Flag::kBlocking, Acl::kBlocking}};
  Acl all = acl | (has(Flag::kFast) ? Acl::kFast : Acl::kSlow);
  for (const auto& [flag, category] : kImplied) {
    if (has(flag)) all = all | category;
  }
  // Permission to read does not include running read-only scripts.
  if (has(Flag::kReadOnly) && !has_any(acl, Acl::kScripting)) all = all | Acl::kRead;
  return all;
}

}  // namespace spillway
