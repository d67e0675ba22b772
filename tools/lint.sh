#!/usr/bin/env bash
# Checks the format of the sources, and lints them. Every check runs, even after one fails.
# Usage: tools/lint.sh [file ...]   (default: every file that git does not ignore)
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
build=$(realpath --canonicalize-missing "${SPILLWAY_BUILD_DIR:-$root/build}")

"$root/tools/install-packages.sh" build lint

files=()
for file in "$@"; do
  files+=("$(realpath --canonicalize-existing "$file")")
done
cd "$root"
if (($# == 0)); then
  mapfile -d '' files < <(git ls-files -z --cached --others --exclude-standard)
  wait $!
fi

sources=() headers=() shell_scripts=() python_scripts=() ruby_scripts=()
for file in "${files[@]}"; do
  [[ -f $file ]] || continue
  case $file in
    *.cpp) sources+=("$file") ;;
    *.h) headers+=("$file") ;;
    *.py) python_scripts+=("$file") ;;
    *.rb) ruby_scripts+=("$file") ;;
    *.sh) shell_scripts+=("$file") ;;
    *)
      case $(head --lines=1 "$file" | tr -d '\0') in
        '#!'*python*) python_scripts+=("$file") ;;
        '#!'*sh) shell_scripts+=("$file") ;;
      esac
      ;;
  esac
done

# tidy -- FILE...
# Headers are checked through the sources that include them. Precompiled headers are off, because
# clang cannot read those of g++.
tidy() {
  cmake -S . -B "$build/lint" -G Ninja -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON >/dev/null &&
    tools/tidy.py "$build/lint" "${@:2}"
}

# check_types -- FILE...
# One top folder at a time, because scripts in different folders share names.
check_types() {
  local -A files_in=()
  local file folder status=0
  for file in "${@:2}"; do
    file=${file#"$root/"}
    files_in[${file%%/*}]+=$file$'\n'
  done
  for folder in "${!files_in[@]}"; do
    printf %s "${files_in[$folder]}" | xargs --delimiter='\n' /usr/bin/python3 -m mypy --strict \
      --scripts-are-modules --cache-dir="$build/mypy/$folder" || status=1
  done
  return "$status"
}

failed=()
# check NAME COMMAND... -- FILE...
# Does nothing if there are no files.
check() {
  [[ ${*: -1} != -- ]] || return 0
  echo "Running $1"
  "${@:2}" || failed+=("$1")
}

# The python3 on PATH may be another than the one that Debian's linters are installed for.
check clang-format clang-format --dry-run --Werror -- "${sources[@]}" "${headers[@]}"
check shellcheck shellcheck -- "${shell_scripts[@]}"
check flake8 /usr/bin/python3 -m flake8 --max-line-length=100 -- "${python_scripts[@]}"
check rubocop rubocop --disable-pending-cops --format=emacs -- "${ruby_scripts[@]}"
check mypy check_types -- "${python_scripts[@]}"
check clang-tidy tidy -- "${sources[@]}"

if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
