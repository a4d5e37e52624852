"""Shows that the MQI simulation can fail: puts each of some old defects back, and requires that it is found.

usage: put_back.py BUILD SEEDS [NAME...]   scripts/soak builds what it needs, and runs it
       put_back.py --check                 only checks that every change still fits the source

The changes are made to copies. Only the batches that hold those files are compiled again.
"""

import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ENGINE = Path(__file__).resolve().parents[2] / "src" / "engine"
SOAK = "tools/mqi_soak"


@dataclass(frozen=True)
class Change:
    file: str
    right: str
    wrong: str


DEFECTS = {
    # A transmission queue raises COA and COD, so a channel's batch holds a put.
    "report-from-transmission-queue": [
        Change(
            "events/reports.cc",
            "return !queue.is_transmission() && format != MQFMT_XMIT_Q_HEADER && format",
            "return format",
        )
    ],
    # Reports on segments are joined by the length of their own data, which can be 0.
    "endless-join-of-reports": [
        Change("queue/entry.cc", "if (is_report && md.OriginalLength != MQOL_UNDEFINED)", "if (false)"),
        Change("queue/group_index.cc", "if (place.length > 0) collect(", "collect("),
    ],
    # ALTER SUB leaves a managed queue behind, with its messages.
    "stranded-managed-queue": [
        Change("pubsub/subscriptions.cc", "stays || managed->held() == 0) return {};", "true) return {};")
    ],
    # The headers of later segments count as data.
    "headers-inside-joined-data": [
        Change(
            "consume/assembly.cc",
            "append(data.data.view(), place);\n  return MQRC_NONE;",
            "append(segment.body().view(), place);\n  return MQRC_NONE;",
        )
    ],
    # A retained publication replaces the one that was there at its put, not at its commit.
    "two-retained-publications": [
        Change(
            "pubsub/retained.cc",
            "[this, id, name, made](UnitOfWork& ending) { begin_replacing(",
            """[this, id, name, made, seen = topics_.contains(id) ? topics_[id].current : Current()](
                UnitOfWork& ending) {
              topics_[id].newest = seen.message;
              begin_replacing(""",
        )
    ],
    # A search with a selector starts again from the front after each message that it reads, all in one turn.
    "quadratic-selector": [
        Change("consume/search.cc", "if (budget_.exhausted()) return stop(", "if (false) return stop("),
        Change(
            "consume/search.cc",
            "    Slot passed = position.passed(priority);",
            """Slot passed = position.passed(priority);
            for (Slot slot = list_.first(priority); reader_.selector && passed != kNoSlot && slot != passed;
                 slot = list_.next(slot)) {
              budget_.spend_on_look();
            }""",
        ),
    ],
}


def changed_sources(changes: list[Change]) -> dict[str, str]:
    sources: dict[str, str] = {}
    for change in changes:
        text = sources.get(change.file) or (ENGINE / change.file).read_text()
        if text.count(change.right) != 1:
            sys.exit(f"{change.file} no longer has one '{change.right}'. Bring {__file__} up to date.")
        sources[change.file] = text.replace(change.right, change.wrong)
    return sources


def with_option(command: list[str], option: str, value: Path) -> list[str]:
    at = command.index(option) + 1
    return [*command[:at], str(value), *command[at + 1 :]]


def build_with(changes: list[Change], build: Path, folder: Path) -> Path:
    listed = subprocess.check_output(["ninja", "-t", "commands", SOAK], cwd=build, text=True)
    commands = [shlex.split(line) for line in listed.splitlines()]
    batches = {
        build / command[-1]: command
        for command in commands
        if "/tenace_engine.dir/" in command[-1] and "-c" in command
    }
    sources = changed_sources(changes)
    objects = []
    for batch, command in batches.items():
        text = original = batch.read_text()
        for file, source in sources.items():
            copy = folder / Path(file).name
            copy.write_text(source)
            text = text.replace(str(ENGINE / file), str(copy))
        if text == original:
            continue
        copy = folder / batch.name
        copy.write_text(text)
        objects.append(copy.with_suffix(".o"))
        for option, value in ("-c", copy), ("-o", objects[-1]), ("-MF", copy.with_suffix(".d")):
            command = with_option(command, option, value)
        subprocess.run([*command, "-O0", "-w"], cwd=build, check=True)
    if not objects:
        sys.exit(f"{build} is not a batched build of this source tree. Run scripts/soak defects.")
    # The new objects come before the library, so the linker leaves its own copies of them alone.
    link = [word for word in commands[-1] if word not in (":", "&&")]
    link = with_option(link, "-o", folder / "mqi_soak")
    at = link.index("-o")
    subprocess.run([*link[:at], *map(str, objects), *link[at:]], cwd=build, check=True)
    return folder / "mqi_soak"


def is_found(name: str, build: Path, seeds: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        soak = build_with(DEFECTS[name], build, Path(folder))
        run = subprocess.run([soak, seeds, "1", "--first-failure"], capture_output=True, text=True)
    found = re.search(r"VIOLATION in 1 seeds, such as (\d+): (.*)", run.stdout)
    if not found:
        return False
    print(f"{name}: seed {found[1]}: {found[2]}", flush=True)
    # A seed proves nothing if it fails without the change as well.
    return subprocess.run([build / SOAK, "1", found[1]], capture_output=True).returncode == 0


def main(words: list[str]) -> None:
    if words == ["--check"]:
        for changes in DEFECTS.values():
            changed_sources(changes)
        return
    if len(words) < 2 or not set(words[2:]) <= set(DEFECTS):
        sys.exit(f"{__doc__}\nThe names are {', '.join(DEFECTS)}.")
    build = Path(words[0]).resolve()
    missed = [name for name in words[2:] or DEFECTS if not is_found(name, build, words[1])]
    if missed:
        sys.exit(f"Not found in {words[1]} seeds: {', '.join(missed)}")


if __name__ == "__main__":
    main(sys.argv[1:])
