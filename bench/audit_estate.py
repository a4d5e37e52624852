#!/usr/bin/env python3
"""Times `tenace audit` on a generated estate: a ring of queue managers, each routing to the next three."""

import argparse
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NEIGHBOURS = 3


def commands(index: int, estate: int, objects: int) -> Iterator[str]:
    """Half are local queues, a quarter aliases and a quarter remote definitions. One in ten says NO."""
    rng = random.Random(index)
    local_queues = objects // 2

    def psist() -> str:
        return "DEFPSIST(NO)" if rng.random() < 0.1 else "DEFPSIST(YES)"

    yield f"ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE) DEFXMITQ(QM{(index + 1) % estate})"
    for step in range(1, NEIGHBOURS + 1):
        to, source = (index + step) % estate, (index - step) % estate
        yield f"DEFINE QLOCAL(QM{to}) USAGE(XMITQ) DEFPSIST(YES)"
        yield f"DEFINE CHANNEL(QM{index}.QM{to}) CHLTYPE(SDR) XMITQ(QM{to}) CONNAME('localhost(1414)')"
        yield f"DEFINE CHANNEL(QM{source}.QM{index}) CHLTYPE(RCVR)"
    for i in range(local_queues):
        yield f"DEFINE QLOCAL('APP.QUEUE.{i}') {psist()} MAXDEPTH(50000) DESCR('Requests {i}') REPLACE"
    for i in range(objects - local_queues - 3 * NEIGHBOURS):
        if i % 2 == 0:
            to = (index + rng.randint(1, NEIGHBOURS + 2)) % estate  # The last two take several hops.
            target = f"APP.QUEUE.{rng.randrange(local_queues)}"
            yield f"DEFINE QREMOTE('APP.REMOTE.{i}') RNAME('{target}') RQMNAME(QM{to}) {psist()} REPLACE"
        else:
            yield f"DEFINE QALIAS('APP.ALIAS.{i}') TARGET('APP.REMOTE.{i - 1}') {psist()} REPLACE"


def as_full_dump(bin_folder: Path, script: Path) -> None:
    """Replaces a script by `dmpmqcfg -a` of a queue manager that ran it."""
    name = script.stem
    env = {**os.environ, "TENACE_HOME": str(script.parent / "home")}

    def run(program: str, *args: str) -> bytes:
        return subprocess.run([bin_folder / program, *args], env=env, check=True, capture_output=True).stdout

    run("crtmqm", name)
    run("strmqm", name)
    try:
        run("runmqsc", "-f", str(script), name)
        script.write_bytes(run("dmpmqcfg", "-m", name, "-a"))
    finally:
        run("endmqm", "-i", name)
        run("dltmqm", name)


def measure(tenace: Path, files: list[Path], runs: int) -> None:
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    for output in ([], ["--json"]):
        seconds = []
        for _ in range(runs):
            start = time.perf_counter()
            result = subprocess.run(
                [tenace, "audit", *output, *(f"--mqsc={file}" for file in files)],
                capture_output=True,
                check=False,
            )
            seconds.append(time.perf_counter() - start)
            if result.returncode != 1:
                raise SystemExit(f"The audit should have found warnings:\n{result.stderr.decode()}")
        form = "JSON" if output else "text"
        print(
            f"{megabytes:4.0f} MB, {form}: median {statistics.median(seconds):.2f} s, "
            f"worst {max(seconds):.2f} s"
        )
        if not output:
            print("         " + result.stdout.decode().splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--qmgrs", type=int, default=50)
    parser.add_argument("--objects", type=int, default=2000, help="on each queue manager")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--dumps", action="store_true", help="also time the estate as dmpmqcfg -a prints it")
    options = parser.parse_args()
    bin_folder = Path(os.environ.get("TENACE_BUILD", ROOT / "build")) / "bin"

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / f"QM{index}.mqsc" for index in range(options.qmgrs)]
        for index, file in enumerate(files):
            file.write_text("\n".join(commands(index, options.qmgrs, options.objects)) + "\n")
        measure(bin_folder / "tenace", files, options.runs)
        if options.dumps:
            for file in files:
                as_full_dump(bin_folder, file)
            measure(bin_folder / "tenace", files, options.runs)


if __name__ == "__main__":
    main()
