#!/usr/bin/env bash
# Installs what is missing, builds the programs, and becomes the server.
# Usage: tools/run.sh [redis.conf] [--name value ...]
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
build=${SPILLWAY_BUILD_DIR:-$root/build}

"$root/tools/install-packages.sh" build >&2
"$root/tools/build.sh" spillway-server spillway-tool spillway-bench >&2 </dev/null
exec "$build/bin/spillway-server" "$@"
