#!/usr/bin/env bash
# Builds the fuzz targets with clang, ASan and UBSan in build-fuzz/, and runs them one at a time.
# Usage: tools/fuzz.sh [seconds for each] [target ...]   (default: 300, and every target)
#
# A run goes on from the inputs that earlier ones have kept. To run an input that has failed:
#   cd build-fuzz/scratch && SPILLWAY_FUZZ_TARGET=rdb ../bin/spillway-fuzz ../findings/rdb-crash-...
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
build=$(realpath --canonicalize-missing "${SPILLWAY_FUZZ_DIR:-$root/build-fuzz}")
seconds=${1:-300}
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(restore commands rdb aof config acl lua hyperloglog resp glob)
declare -A input_bytes_max=([restore]=16384 [rdb]=8192 [glob]=128)

# fuzz TARGET OPTION...
fuzz() {
  SPILLWAY_FUZZ_TARGET=$1 UBSAN_OPTIONS=print_stacktrace=1 "$build/bin/spillway-fuzz" \
    -artifact_prefix="$build/findings/$1-" -timeout=30 -malloc_limit_mb=256 "${@:2}" \
    2>"$build/findings/$1.log"
}

make_seeds() {
  local public=()
  [[ ! -d $root/../shared/fixtures ]] || public=("$root/../shared/fixtures")
  "$root/tests/fuzz/seeds.py" "$build/corpus" "${public[@]}"
  fuzz harvest-file "$build"/corpus/rdb/seed-*
  fuzz harvest-commands "$build"/corpus/commands/seed-*
  mkdir "$build/corpus/restore"
  find . -name '*.seed' -exec mv --target-directory="$build/corpus/restore" {} +
}

"$root/tools/install-packages.sh" build fuzz
[[ -f $build/build.ninja ]] || cmake -S "$root" -B "$build" -G Ninja -DCMAKE_CXX_COMPILER=clang++ \
  -DCMAKE_BUILD_TYPE=None -DSPILLWAY_FUZZ=ON -DSPILLWAY_SANITIZERS=address,undefined \
  -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only -fsanitize=fuzzer-no-link -D_GLIBCXX_ASSERTIONS -w"
cmake --build "$build" --parallel "$(nproc)" --target spillway-fuzz

mkdir -p "$build/findings" "$build/scratch"
cd "$build/scratch"
[[ -d $build/corpus/restore ]] || make_seeds

status=0
for target in "${targets[@]}"; do
  if fuzz "$target" -max_total_time="$seconds" -max_len="${input_bytes_max[$target]:-2048}" \
    -dict="$root/tests/fuzz/numbers.dict" "$build/corpus/$target"; then
    echo "$target: $(tail --lines=1 "$build/findings/$target.log")"
  else
    echo "$target has failed: see $build/findings/$target.log"
    status=1
  fi
done
exit "$status"
