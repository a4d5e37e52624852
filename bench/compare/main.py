"""Measures Tenace beside other brokers, and then alone."""

import argparse
import os
import re
import resource
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import report
from against_peers import peers
from bulk import large, topics
from contenders import BUILD
from jms import jms
from record import Plan, Record, progress
from replicated import GROUP_PARTS, beside_rabbitmq
from tenace_alone import PARTS as LONE_PARTS

COMPARISONS: dict[str, Callable[[Path, Plan, Record], None]] = {
    "peers": peers,
    "group": beside_rabbitmq,
    "jms": jms,
    "topics": topics,
    "large": large,
}
PARTS = {**LONE_PARTS, **GROUP_PARTS}

FULL = Plan(
    rounds=15, window_s=1.5, warm_up_s=10, restart_messages=200_000, deep_messages=10_000_000, steady_s=600
)
QUICK = Plan(rounds=1, window_s=0.5, warm_up_s=2, restart_messages=10_000, deep_messages=200_000, steady_s=5)


def describe_machine() -> str:
    models = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{os.cpu_count()} cores of {models[0] if models else os.uname().machine}"


def main() -> None:
    everything = [*COMPARISONS, *PARTS]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one short round, and small queues")
    parser.add_argument(
        "--only", nargs="+", choices=everything, default=everything, help="run just these parts"
    )
    parser.add_argument(
        "--output", type=Path, default=BUILD / "bench/results.json", help="the file for the results"
    )
    options = parser.parse_args()
    plan = QUICK if options.quick else FULL
    open_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, open_files))

    record = Record(describe_machine(), vars(plan))
    with tempfile.TemporaryDirectory(prefix="tenace-bench-") as scratch:
        for name in options.only:
            progress(f"== {name}")
            folder = Path(scratch) / name
            if name in COMPARISONS:
                COMPARISONS[name](folder, plan, record)
            else:
                record.alone.update(PARTS[name](folder, plan))
            shutil.rmtree(folder)
            record.save(options.output)
    print(f"{report.comparison_table(record.compared)}\n\n{report.figures_table(record.alone)}")


if __name__ == "__main__":
    main()
