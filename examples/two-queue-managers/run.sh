#!/usr/bin/env bash
# Two queue managers and a channel between them, in a temporary folder. Run scripts/build first.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=${TENACE_BUILD:-$here/../../build}
[[ -x $build/bin/tenace ]] || { echo "Run scripts/build first." >&2; exit 1; }

TENACE_HOME=$(mktemp -d)
export TENACE_HOME PATH="$build/bin:$PATH"
trap 'for name in BRANCH HEAD; do endmqm -i "$name" &>/dev/null || true; done; rm -rf "$TENACE_HOME"' EXIT
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')

say() { printf '\n== %s\n' "$*"; }
show() { echo "\$ $*"; "$@"; }

# Waits until HEAD has committed this many messages since its channel started.
await() {
  for _ in {1..600}; do
    status=$(runmqsc HEAD <<<"DISPLAY CHSTATUS(BRANCH.TO.HEAD) MSGS CURMSGS" || true)
    [[ $status == *" MSGS($1)"* && $status == *"CURMSGS(0)"* ]] && return
    sleep 0.1
  done
  echo "The messages did not arrive." >&2
  exit 1
}

say "Create BRANCH and HEAD from branch.mqsc and head.mqsc."
for name in HEAD BRANCH; do
  crtmqm -z "$name"
  strmqm -z "$name"
  sed "s/(1414)/($port)/" "$here/${name,,}.mqsc" | runmqsc "$name" >/dev/null
done

say "At the branch, both kinds of message go to one queue at head office."
show tenace explain BRANCH PAYMENTS
show tenace put BRANCH PAYMENTS "transfer 100 EUR"
show tenace put BRANCH ENQUIRIES "balance enquiry"
await 2

say "Each arrives with the persistence of its put."
show tenace browse HEAD INBOX

say "Head office is down, so messages wait at the branch. Then the branch restarts too."
show endmqm -i HEAD
show tenace put BRANCH PAYMENTS "transfer 250 EUR"
show tenace put BRANCH ENQUIRIES "balance enquiry"
show endmqm -i BRANCH
strmqm -z HEAD
strmqm -z BRANCH
await 1

say "The channel came back by itself. The transfers are there, once each; the rest is gone."
show tenace browse HEAD INBOX
