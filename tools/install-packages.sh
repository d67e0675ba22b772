#!/usr/bin/env bash
# Installs whichever Debian 12 packages are missing.
# Usage: tools/install-packages.sh [group ...]   (default: build test)
set -euo pipefail

declare -A packages=(
  [build]="g++ cmake ninja-build pkg-config librocksdb-dev libasio-dev libcli11-dev libspdlog-dev
           libfmt-dev libgtest-dev libgmock-dev libjemalloc-dev libxxhash-dev libabsl-dev
           libisal-dev nlohmann-json3-dev liblua5.1-0-dev liblzf-dev libssl-dev libsystemd-dev
           prometheus-cpp-dev"
  [test]="redis-server redis-sentinel redis-tools openssl python3 python3-redis"
  [clients]="python3-redis python3-celery ruby-sidekiq prometheus-redis-exporter"
  [package]="dpkg-dev file"
  [lint]="git clang-format clang-tidy shellcheck flake8 mypy python3-typeshed rubocop"
  [fuzz]="clang libclang-rt-14-dev llvm python3"
)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

(($# > 0)) || set -- build test
missing=()
for group in "$@"; do
  for package in ${packages[$group]:?is not one of: ${!packages[*]}}; do
    status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) || true
    [[ $status == installed ]] || missing+=("$package")
  done
done
((${#missing[@]} > 0)) || exit 0

echo "Installing: ${missing[*]}"
# Standard input belongs to the caller: it may hold the server's configuration.
exec </dev/null
as_root apt-get update
as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
  "${missing[@]}"

# Debian starts these as services, Redis on Spillway's own port. The tests need only the programs.
for service in redis-server redis-sentinel prometheus-redis-exporter; do
  [[ " ${missing[*]} " == *" $service "* ]] || continue
  as_root /usr/sbin/service "$service" stop
  as_root /usr/sbin/update-rc.d "$service" disable
done
