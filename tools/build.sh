#!/usr/bin/env bash
# Makes the optimised build in build/, with its programs in build/bin/.
# Usage: tools/build.sh [target ...]   (default: everything, tests included)
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
build=${SPILLWAY_BUILD_DIR:-$root/build}

[[ -f $build/build.ninja ]] || cmake -S "$root" -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=Release
cmake --build "$build" --parallel "$(nproc)" --target "${@:-all}"
