#!/usr/bin/env bash
# A tour of the persistence rule, on a queue manager in a temporary folder. Run scripts/build first.
set -euo pipefail
examples=$(cd "$(dirname "$0")" && pwd)
build=${TENACE_BUILD:-$examples/../build}
[[ -d $build ]] || build=$examples/../../.. # An installation has this script in share/tenace/examples.
[[ -x $build/bin/tenace ]] || { echo "Run scripts/build first." >&2; exit 1; }

TENACE_HOME=$(mktemp -d)
export TENACE_HOME PATH="$build/bin:$TENACE_HOME:$PATH"
server=
trap '[[ -z $server ]] || crash; rm -rf "$TENACE_HOME"' EXIT

say() { printf '\n== %s\n' "$*"; }
show() { echo "\$ $*"; "$@"; }
mqsc() { printf '  %s\n' "$@"; printf '%s\n' "$@" | runmqsc BANK >/dev/null; }

start() {
  tenace serve BANK 2>"$TENACE_HOME/serve.log" &
  server=$!
  until [[ $(dspmq -m BANK) == *Running* ]]; do
    kill -0 "$server" || { cat "$TENACE_HOME/serve.log" >&2; exit 1; }
    sleep 0.05
  done
}

crash() {
  { kill -KILL "$server" && wait "$server"; } 2>/dev/null || true
  server=
}

cc -I "$build/inc" "$examples/bank.c" -L "$build/lib64" -Wl,-rpath,"$build/lib64" -lmqm_r -o "$TENACE_HOME/bank"
crtmqm -z BANK
start

say "One queue holds both kinds of message. The program chooses for each."
mqsc "DEFINE QLOCAL(ORDERS)"
show bank send BANK ORDERS
show tenace status BANK

say "kill -9, and start again. The transfer survives; the balance enquiry does not."
crash
start
show bank receive BANK ORDERS

say "A program that does not choose gets DEFPSIST of the first definition on its path."
mqsc "DEFINE QLOCAL(PAYMENTS) DEFPSIST(YES)" "DEFINE QALIAS(PAY) TARGET(PAYMENTS)"
show tenace put BANK PAYMENTS "sent to the queue"
show tenace put BANK PAY "sent to the alias"

say "The alias says NO, as it does unless someone sets it. Even a clean stop purges that message."
show endmqm -w BANK
wait "$server"
start
show tenace get BANK PAYMENTS
