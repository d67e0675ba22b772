#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the tests.
# Usage: tools/test.sh [ctest options]
#
# Some tests skip themselves unless SPILLWAY_PEERS names a folder with Redis 8.8 in redis/bin, or
# SPILLWAY_SHARED names the folder of public test files.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
build=${SPILLWAY_BUILD_DIR:-$root/build}

# ctest sees whole programs, so the tests that skipped are only in its log. GoogleTest prints the
# reason between a line that ends in "Skipped" and one that names the test. The
# differential tests print whole lines that start with it.
report_skipped() {
  awk '
    /^Skipped: / { print }
    /: Skipped$/ { reason = ""; skipping = 1; next }
    skipping && /^\[  SKIPPED \]/ { tests[reason] = tests[reason] "\n  " $4; skipping = 0; next }
    skipping && NF { reason = reason " " $0 }
    END { for (reason in tests) print "Skipped:" reason tests[reason] }
  ' "$build/Testing/Temporary/LastTest.log"
}

"$root/tools/install-packages.sh" build test package
"$root/tools/build.sh"
status=0
ctest --test-dir "$build" --parallel 2 --output-on-failure --no-tests=error "$@" || status=$?
report_skipped
exit "$status"
