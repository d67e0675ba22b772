#include "engine/info_report.h"

namespace spillway::info_sections {

void replication(InfoReport& report) {
  report.add("role", "master");
  report.add("connected_slaves", 0);
}

}  // namespace spillway::info_sections
