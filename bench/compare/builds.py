"""Compares this build of Tenace with another on W1 to W5, over TCP. Each uses its own client library."""

import argparse
import re
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from against_peers import CONNECTIONS, Entry, awake, first_get
from contenders import BUILD, Tenace
from record import progress
from report import WORKLOADS, number

ALLOWED_LOSS = 0.05
COMPARED = (*CONNECTIONS, "W5")

# Every event, all statistics, and a subscriber to every resource topic.
WATCHING = (
    "ALTER QMGR AUTHOREV(ENABLED) AUTHEVSC(ALLCHECKS) INHIBTEV(ENABLED) LOCALEV(ENABLED) REMOTEEV(ENABLED)",
    "ALTER QMGR CHLEV(ENABLED) SSLEV(ENABLED) CONFIGEV(ENABLED) CMDEV(ENABLED) PERFMEV(ENABLED)",
    "ALTER QMGR STATMQI(ON) STATQ(ON) STATCHL(HIGH) STATINT(10)",
    "ALTER QLOCAL(Q) QDPHIEV(ENABLED) QSVCIEV(HIGH) QSVCINT(60000)",
    "DEFINE QLOCAL(FIGURES) MAXDEPTH(999999999)",
    "DEFINE SUB(FIGURES) TOPICSTR('$SYS/MQ/INFO/QMGR/BENCH/Monitor/#') DEST(FIGURES)",
)

# What is compared, whether more is better, and the other build's and this one's figure in each round.
Comparison = tuple[str, bool, list[list[float]]]


def fill_and_kill(entry: Entry, queued: int) -> None:
    """Afresh for each round, since a restart's cost depends on how far back the last checkpoint lies."""
    tenace = entry.contender
    assert isinstance(tenace, Tenace)
    tenace.mqsc("CLEAR QLOCAL(Q)")
    tenace.measure("fill", connections=64, count=queued, env=entry.env)
    tenace.kill()


def time_restart(entry: Entry, queued: int) -> float:
    with awake(entry.contender):
        fill_and_kill(entry, queued)
        launched = entry.contender.start()
        return first_get(entry)["monotonic_s"] - launched


def interleaved(pair: list[Entry], rounds: int, seconds: float, queued: int) -> Iterator[Comparison]:
    for entry in pair:
        entry.contender.start()
        entry.measure("W2", seconds)
    for workload in pair[0].workloads:
        title, figure, more_is_better = WORKLOADS[workload]
        figures = []
        for turn in range(rounds):
            order = slice(None, None, -1 if turn % 2 else 1)  # Neither build always goes first.
            taken = [
                time_restart(entry, queued) if workload == "W5" else entry.measure(workload, seconds)[figure]
                for entry in pair[order]
            ]
            figures.append(taken[order])
        yield title, more_is_better, figures


def instructions(entry: Entry, workload: str | None, seconds: float) -> tuple[int, float]:
    """Of one run of the queue manager, from its start to its end; and the messages that it moved."""
    tenace = entry.contender
    assert isinstance(tenace, Tenace)
    counts = tenace.folder / "instructions"
    tenace.under = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}"]
    tenace.start()
    tenace.under = []
    figures = {}
    if workload:
        figures = tenace.measure(workload, seconds, connections=CONNECTIONS.get(workload, 1), env=entry.env)
    tenace.signal(signal.SIGTERM)
    assert tenace.process
    tenace.process.wait()
    [total] = re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)
    return int(total), figures.get("messages", 0)


def counted(pair: list[Entry], rounds: int, seconds: float, queued: int) -> Iterator[Comparison]:
    def for_each_message(entry: Entry, workload: str, fixed: int) -> float:
        if workload == "W5":
            entry.contender.start()
            fill_and_kill(entry, queued)
        total, messages = instructions(entry, "first" if workload == "W5" else workload, seconds)
        return (total - fixed) / (messages or queued)

    for entry in pair:
        entry.contender.env["TENACE_SPIN"] = "off"  # Polling would count as work.
    idle = [(entry, instructions(entry, None, seconds)[0]) for entry in pair]
    for workload in pair[0].workloads:
        figures = [[for_each_message(entry, workload, fixed) for entry, fixed in idle] for _ in range(rounds)]
        yield f"{workload}: the queue manager's instructions for each message", False, figures


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench builds", description=__doc__)
    parser.add_argument("other", type=Path, help="a build tree or an installed prefix")
    parser.add_argument("--instructions", action="store_true", help="count under valgrind, and time nothing")
    parser.add_argument("--rounds", type=int, help="turns at each workload: 15, or 5 with --instructions")
    parser.add_argument("--seconds", type=float, default=1.5, help="the length of a turn")
    parser.add_argument("--queued", type=int, default=200_000, help="messages for W5")
    parser.add_argument("--only", choices=COMPARED, help="one workload")
    parser.add_argument("--watched", action="store_true", help="this build has all monitoring switched on")
    options = parser.parse_args()

    missed = False
    with tempfile.TemporaryDirectory(prefix="tenace-bench-") as scratch, ExitStack() as stack:
        pair = []
        for label, build in (("other", options.other.resolve()), ("this", BUILD)):
            progress(f"The {label} build is {build}")
            tenace = Tenace(Path(scratch) / label, build=build)
            stack.callback(tenace.kill)
            if options.watched and label == "this":
                tenace.run("strmqm", "-z", tenace.qmgr)
                tenace.mqsc(*WATCHING)
                tenace.run("endmqm", "-i", "-z", tenace.qmgr)
            workloads = (options.only,) if options.only else COMPARED
            pair.append(Entry(label, tenace, workloads, tenace.over_tcp))
        print(
            "| Workload | The other | This | Its cost, as a share of the other's | Range |\n"
            + "|---" * 5
            + "|"
        )
        for title, more_is_better, rounds in (
            counted(pair, options.rounds or 5, 4 * options.seconds, options.queued)
            if options.instructions
            else interleaved(pair, options.rounds or 15, options.seconds, options.queued)
        ):
            costs = [other / this if more_is_better else this / other for other, this in rounds]
            misses = median(costs) > 1 + ALLOWED_LOSS
            missed |= misses
            cells = [
                title,
                *(number(median(figures)) for figures in zip(*rounds, strict=True)),
                f"{median(costs):.1%}" + (" MISSED" if misses else ""),
                f"{min(costs):.0%} to {max(costs):.0%}" if len(costs) > 1 else "",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
