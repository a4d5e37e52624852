"""How much processor time a virtual machine's host withheld. It explains a window that is oddly slow."""

from pathlib import Path


def _stolen_and_all_ticks() -> tuple[int, int]:
    # proc_stat(5): steal is the eighth count. The two after it are already part of the first two.
    ticks = [int(count) for count in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[-1], sum(ticks)


class StealMeter:
    """Counts from when it is made."""

    def __init__(self) -> None:
        self.stolen_before, self.all_before = _stolen_and_all_ticks()

    def percent(self) -> float:
        stolen, everything = _stolen_and_all_ticks()
        return 100 * (stolen - self.stolen_before) / max(1, everything - self.all_before)
