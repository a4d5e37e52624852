"""Puts a run's figures into the manual, from each `<!-- figures: NAME -->` to the next `<!-- end -->`."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path

from contenders import ROOT
from record import Record
from report import BASIS, WORKLOADS, chart, comparison_table, medians, number, table

RESULTS = ROOT / "bench/results.json"
PAGES = ("README.md", "docs/performance.md")
BLOCK = re.compile(r"(<!-- figures: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

HEADLINES = {
    "W1": "One producer, persistent messages/s",
    "W2": "32 producers and 32 consumers, persistent messages/s",
    "W8 W2": "The same on three replicas",
    "W9 listeners": "JMS, transacted listeners, messages/s",
    "W5": "Restart with 200,000 queued, seconds",
}


def headline(record: Record) -> str:
    peers = {
        "Valkey": "Valkey, syncing",
        "RabbitMQ": "RabbitMQ, quorum",
        "ActiveMQ": "ActiveMQ",
        "Artemis": "Artemis",
    }
    rows = []
    for workload, title in HEADLINES.items():
        middle = medians(record.compared, workload, WORKLOADS[workload][1])
        rows.append([title, *(number(middle[label]) if label in middle else "" for label in (BASIS, *peers))])
    return table(["", "Tenace", *peers.values()], rows)


def setting(record: Record) -> str:
    return (
        "The machine had {machine}. The peers are Valkey {valkey} (`appendfsync always`;\n"
        "no log for W3 and W4), RabbitMQ {rabbitmq} (quorum queues for persistent messages), "
        "ActiveMQ {activemq} (KahaDB),\nArtemis {artemis} (as `artemis create` tunes it) and NATS {nats} "
        "(plain publish and subscribe, which keeps nothing)."
    ).format(machine=record.machine, **record.versions)


def shapes(record: Record) -> str:
    rows = []
    for label, run in record.alone.items():
        if label.startswith("W2, "):
            figures = (run["rate"], run["p50_us"] / 1000, run["p99_us"] / 1000, run["loop_thread_bound"])
            rows.append([label.removeprefix("W2, "), *map(number, figures)])
    return table(["W2 with", "Messages/s", "p50, ms", "p99, ms", "Engine bound"], rows)


def others(record: Record) -> str:
    def shown(label: str, figure: str = "rate") -> str:
        return number(record.alone[label][figure])

    rows = [
        ["W6, persistent", f"{shown('W6, local')} round trips/s"],
        ["W6, not persistent", f"{shown('W6-non-persistent, local')} round trips/s"],
        [
            "W7: 100,000 persistent messages from a loaded transmission queue, `BATCHSZ(50)`",
            f"{shown('W7')} messages/s",
        ],
        ["Idle", f"{shown('Idle', 'memory_mib')} MiB, and {shown('Idle', 'cpu_percent')}% of a core"],
        ["Create, start and first put", f"{shown('Idle', 'create_start_put_ms')} ms"],
    ]
    return table(["Run", "Result"], rows)


def failover(record: Record) -> str:
    rows = [
        [
            label.removeprefix("Failover: "),
            f"{run['seconds']:.2f}",
            f"{run['least']:.2f} to {run['most']:.2f}",
        ]
        for label, run in record.alone.items()
        if label.startswith("Failover: ")
    ]
    rows.append(
        ["SIGKILL of RabbitMQ's, once", f"{record.alone['Failover of RabbitMQ: SIGKILL']['seconds']:.2f}", ""]
    )
    return table(["The leader's fault", "Seconds", "Range"], rows)


def comparison(record: Record) -> str:
    return comparison_table(record.compared)


BLOCKS: dict[str, Callable[[Record], str]] = {
    block.__name__: block for block in (headline, setting, comparison, shapes, others, failover)
}


def render(record: Record) -> dict[Path, str]:
    """What each file should hold."""

    def fill(block: re.Match[str]) -> str:
        return f"{block[1]}\n{BLOCKS[block[2]](record)}\n\n{block[3]}"

    pages = {ROOT / page: BLOCK.sub(fill, (ROOT / page).read_text()) for page in PAGES}
    return {**pages, ROOT / "docs/performance.svg": chart(record.compared)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench manual", description=__doc__)
    parser.add_argument(
        "results", nargs="?", type=Path, default=RESULTS, help="it becomes bench/results.json"
    )
    path = parser.parse_args().results
    try:
        record = Record.load(path)
        files = render(record)
    except KeyError as missing:
        raise SystemExit(
            f"{path} has no figures for {missing}. Run the parts that docs/performance.md names."
        ) from None
    except (OSError, ValueError, TypeError) as cause:
        raise SystemExit(f"{path} is no result of scripts/bench: {cause}") from None
    record.save(RESULTS)
    for file, text in files.items():
        file.write_text(text)


if __name__ == "__main__":
    main()
