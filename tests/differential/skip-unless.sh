#!/usr/bin/env bash
# Runs a test if an environment variable is set, and otherwise tells ctest that it is skipped.
# Usage: skip-unless.sh VARIABLE COMMAND...
set -euo pipefail

if [[ -z ${!1:-} ]]; then
  echo "Skipped: a differential test needs the folder that $1 names, and it is not set."
  exit 77
fi
exec "${@:2}"
