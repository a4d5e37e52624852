"""A deep queue beside a shallow one. Their queue managers take turns, because the machine's speed drifts."""

import os
import select
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from against_peers import awake
from contenders import Figures, Rows, Tenace, serving
from record import Plan, progress

BODY_BYTES = 64
PROBE_GETS = 40_000  # Of each kind in one probe, which puts twice as many.
CASES = 3


@contextmanager
def held_in_page_cache(folder: Path) -> Iterator[bool]:
    """As on a machine with memory to spare that leaves its page cache alone. Says whether it could be."""
    pid_file = folder.parent / "vmtouch.pid"
    held = subprocess.run(["vmtouch", "-qdlw", "-P", pid_file, folder]).returncode == 0
    try:
        yield held
    finally:
        if held:
            holder = os.pidfd_open(int(pid_file.read_text()))
            signal.pidfd_send_signal(holder, signal.SIGTERM)
            select.select([holder], [], [])
            os.close(holder)


def summarize(rounds: list[Figures]) -> Figures:
    summary = Figures()
    for name in ("put", "get", "get_by_correlid"):
        rates = [figures[name] for figures in rounds]
        summary.update({name: median(rates), f"{name}_least": min(rates), f"{name}_most": max(rates)})
    return summary


class Prober:
    def __init__(self, shallow: Tenace, deep: Tenace, plan: Plan) -> None:
        self.shallow, self.deep, self.rounds = shallow, deep, plan.rounds
        self.deep_probes = list[Figures]()
        # The gets in order take these, so that no get by CorrelId looks for a message that has gone.
        front = PROBE_GETS * CASES * plan.rounds
        self.keys = plan.deep_messages - front
        deep.measure("fill", size=BODY_BYTES, connections=64, count=front)
        deep.measure("load", size=BODY_BYTES, connections=4, count=self.keys)

    def probe(self, connections: int, from_disk: bool) -> Rows:
        shallow_probes = []
        for _ in range(self.rounds):
            if from_disk:
                subprocess.run(["vmtouch", "-qe", self.deep.folder], check=True)
            with awake(self.deep):
                turn = len(self.deep_probes)
                self.deep_probes.append(
                    self.deep.measure("probe", 1, BODY_BYTES, connections, self.keys, turn)
                )
            with awake(self.shallow):
                shallow_probes.append(self.shallow.measure("probe", 1, BODY_BYTES, connections))
        case = f"log {'out of' if from_disk else 'in'} the page cache, {connections} connections"
        return {
            f"Deep, {case}": summarize(self.deep_probes[-self.rounds :]),
            f"Shallow, beside {case}": summarize(shallow_probes),
        }


def depth(folder: Path, plan: Plan) -> Rows:
    rows = Rows()
    with serving(folder / "shallow") as shallow, serving(folder / "deep") as deep:
        prober = Prober(shallow, deep, plan)
        with held_in_page_cache(deep.folder) as held:
            if held:
                rows.update(prober.probe(4, from_disk=False))
            else:
                progress("The log could not be held in the page cache. Raise `ulimit -l` for that row.")
        for connections in (4, 32):
            rows.update(prober.probe(connections, from_disk=True))
        rows[f"{plan.deep_messages:,} queued"] = whole = {
            "bytes_each": deep.memory_mib() * 2**20 / plan.deep_messages,
            "index_build_s": prober.deep_probes[0]["index_build_s"],
        }
        deep.kill()
        launched = deep.start()
        whole["restart_s"] = deep.measure("first", size=BODY_BYTES)["monotonic_s"] - launched
    return rows
