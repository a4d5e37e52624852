"""Measures Tenace beside other brokers, and then alone."""

import argparse
import json
import resource
import shutil
import tempfile
from pathlib import Path

import report
from against_peers import Plan, compare, progress
from contenders import BUILD, Rows
from replicated import GROUP_PARTS
from tenace_alone import PARTS as LONE_PARTS

PARTS = {**LONE_PARTS, **GROUP_PARTS}

FULL = Plan(
    rounds=15, window_s=1.5, warm_up_s=10, restart_messages=200_000, deep_messages=10_000_000, steady_s=600
)
QUICK = Plan(rounds=1, window_s=0.5, warm_up_s=2, restart_messages=10_000, deep_messages=200_000, steady_s=5)


def main() -> None:
    everything = ["peers", *PARTS]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="short windows and small queues: about 2 minutes"
    )
    parser.add_argument(
        "--only", nargs="+", choices=everything, default=everything, help="run just these parts"
    )
    parser.add_argument(
        "--output", type=Path, default=BUILD / "bench", help="where results.json and chart.svg go"
    )
    options = parser.parse_args()
    plan = QUICK if options.quick else FULL
    open_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, open_files))
    options.output.mkdir(parents=True, exist_ok=True)

    rows = Rows()
    document: dict[str, object] = {"plan": vars(plan), "alone": rows}
    with tempfile.TemporaryDirectory(prefix="tenace-bench-") as scratch:
        for name in options.only:
            progress(f"== {name}")
            folder = Path(scratch) / name
            if name == "peers":
                results, versions = compare(folder, plan)
                document.update(peers=results, versions=versions)
                (options.output / "chart.svg").write_text(report.chart(results))
                print(f"{report.comparison_table(results)}\n\n{versions}\n", flush=True)
            else:
                rows.update(PARTS[name](folder, plan))
            shutil.rmtree(folder)
            (options.output / "results.json").write_text(json.dumps(document, indent=1))
    print(report.figures_table(rows))


if __name__ == "__main__":
    main()
