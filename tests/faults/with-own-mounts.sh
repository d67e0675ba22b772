#!/usr/bin/env bash
# Runs a command in a mount namespace of its own, so that what it mounts is gone when it ends.
# Usage: with-own-mounts.sh COMMAND...
set -euo pipefail

unshare=(unshare --mount)
((EUID == 0)) || unshare+=(--map-root-user)
if ! refusal=$("${unshare[@]}" mount -t tmpfs tmpfs /tmp 2>&1); then
  echo "Skipped: the tests of a full disk may not mount a file system here: $refusal"
  exit 77
fi
SPILLWAY_OWN_MOUNTS=1 exec "${unshare[@]}" "$@"
