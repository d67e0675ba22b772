#include "engine/replication/applier.h"

#include <fmt/core.h>

#include <utility>

namespace spillway {

void Applier::note_done(std::string_view request) {
  if (fault) return;
  if (session.transaction) return transaction_.append(request);
  if (!transaction_.empty())
    history_.add_followed(std::exchange(transaction_, {}).view(), session.database);
  history_.add_followed(request, session.database);
}

void Applier::note_fault(std::string_view error) {
  if (fault) return;
  // Without the arguments that some errors repeat.
  const std::string_view cause = error.substr(0, error.find(", with args"));
  fault = fmt::format("{} after offset {} cannot be applied: {}",
                      session.last_command != nullptr ? session.last_command->name : "a command",
                      history_.offset(), quote(cause));
  session.closing = true;
  // Before the commit that may hold a part of it.
  history_.forget();
}

}  // namespace spillway
