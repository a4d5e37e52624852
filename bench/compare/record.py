"""What a run has measured. The manual's figures are made from the committed one, bench/results.json."""

import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

from contenders import Figures, Rows

# By workload, then by contender: the figures of each round.
Results = dict[str, dict[str, list[Figures]]]


@dataclass
class Plan:
    rounds: int
    window_s: float
    warm_up_s: float
    restart_messages: int
    deep_messages: int
    steady_s: int


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@dataclass
class Record:
    machine: str = ""
    plan: dict[str, float] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    compared: Results = field(default_factory=dict)
    alone: Rows = field(default_factory=dict)

    def add(self, workload: str, label: str, figures: Figures) -> None:
        progress(f"{workload} {label}: {figures}")
        self.compared.setdefault(workload, {}).setdefault(label, []).append(figures)

    def save(self, path: Path) -> None:
        rounded = json.loads(json.dumps(asdict(self)), parse_float=lambda text: float(f"{float(text):.5g}"))
        path.write_text(json.dumps(rounded, indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Record":
        return Record(**json.loads(path.read_text()))
