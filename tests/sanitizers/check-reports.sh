#!/usr/bin/env bash
# Prints the sanitizers' reports, and fails if there are any.
# Usage: check-reports.sh FOLDER
set -euo pipefail
shopt -s nullglob

reports=("$1"/*)
if ((${#reports[@]} > 0)); then
  head --verbose --lines=200 "${reports[@]}"
  echo "The run has failed: ${#reports[@]} processes left a sanitizer's report in $1"
  exit 1
fi
echo "No process left a sanitizer's report."
