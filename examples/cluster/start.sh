#!/usr/bin/env bash
# Starts a cluster of three in a temporary folder, spreads payments over it, and kills a member. It then waits, so
# that you can try more; with --once it ends. It listens on loopback, from port $FIRST_PORT (14141) on.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=${TENACE_BUILD:-$here/../../build}
[[ -d $build ]] || build=$here/../../../.. # An installation has this script in share/tenace/examples/cluster.
[[ -x $build/bin/tenace ]] || { echo "Run scripts/build first." >&2; exit 1; }
port=${FIRST_PORT:-14141}

TENACE_HOME=$(mktemp -d)
export TENACE_HOME PATH="$build/bin:$PATH"
declare -A servers
crash() { { kill -KILL "${servers[$1]}" && wait "${servers[$1]}"; } 2>/dev/null || true; unset "servers[$1]"; }
trap 'for name in "${!servers[@]}"; do crash "$name"; done; rm -rf "$TENACE_HOME"' EXIT

say() { printf '\n== %s\n' "$*"; }
await() {
  for _ in {1..600}; do "$@" && return; sleep 0.1; done
  echo "Gave up waiting. Is port $port or one of the next two in use? If so, set FIRST_PORT." >&2
  exit 1
}
knows_all() { [[ $(echo 'DISPLAY QCLUSTER(PAYMENTS)' | runmqsc QM1 2>&1 | grep -c 'CLUSQMGR(') == 3 ]]; }
# Takes the payments off each running member, and says how many each had.
gather() {
  local name total=0 summary=
  for name in "$@"; do
    tenace get "$name" PAYMENTS --all >>"$TENACE_HOME/$name.got" 2>/dev/null || true
    total=$((total + $(wc -l <"$TENACE_HOME/$name.got")))
    summary+="${summary:+, }$name: $(wc -l <"$TENACE_HOME/$name.got")"
  done
  ((total == 6)) && echo "$summary" && rm "$TENACE_HOME"/*.got
}

cat >"$TENACE_HOME/cluster.ini" <<END
AutoCluster:
   Type=Uniform
   ClusterName=BANK
   Repository1Name=QM1
   Repository1Conname=127.0.0.1($port)
   Repository2Name=QM2
   Repository2Conname=127.0.0.1($((port + 1)))
END
for number in 1 2 3; do
  crtmqm -z -ii "$TENACE_HOME/cluster.ini" -ic "$here/member.mqsc" -iv "PORT=$((port + number - 1))" "QM$number"
  tenace serve "QM$number" 2>/dev/null &
  servers[QM$number]=$!
done
await knows_all
tenace explain QM1 PAYMENTS

say "Six payments are put at QM1, and spread."
seq 6 | tenace put -q QM1 PAYMENTS --lines
await gather QM1 QM2 QM3

say "QM3 is killed. The next six go to the others."
crash QM3
await eval 'tenace explain QM1 PAYMENTS | grep -q retrying'
seq 6 | tenace put -q QM1 PAYMENTS --lines
await gather QM1 QM2

[[ ${1-} != --once ]] || exit 0
tenace serve QM3 2>/dev/null &
servers[QM3]=$!
say "QM3 is back. Ctrl-C ends all three. In another terminal:"
printf 'export TENACE_HOME=%q PATH=%q:%s\n' "$TENACE_HOME" "$build/bin" "\$PATH"
wait
