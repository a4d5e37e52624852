"""W1 to W5: Tenace beside the other brokers, interleaved."""

import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from contenders import ActiveMq, Contender, Figures, Nats, RabbitMq, Tenace, Valkey, WorkloadFailed
from record import Plan, Record

CONNECTIONS = {"W1": 16, "W2": 32, "W3": 1, "W4": 1}  # For W1, those that empty the queue afterwards.


@dataclass
class Entry:
    label: str
    contender: Contender
    workloads: tuple[str, ...]
    env: dict[str, str] | None = None

    def measure(self, workload: str, seconds: float) -> Figures:
        with awake(self.contender):
            return self.contender.measure(workload, seconds, connections=CONNECTIONS[workload], env=self.env)


@contextmanager
def awake(contender: Contender) -> Iterator[None]:
    """The others are stopped meanwhile, so that their background work does not count against this one."""
    contender.signal(signal.SIGCONT)
    yield
    contender.signal(signal.SIGSTOP)


def require_syncs(entry: Entry) -> None:
    """Each acknowledged message of a lone producer needs a sync of its own."""
    contender, messages = entry.contender, 200
    trace = contender.folder / "syncs"
    with awake(contender):
        command = [
            "strace",
            "-f",
            "-e",
            "trace=fsync,fdatasync",
            "-o",
            str(trace),
            "-p",
            str(contender.server_pid()),
        ]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as tracer:
            assert tracer.stderr
            tracer.stderr.readline()
            time.sleep(0.5)
            contender.measure("fill", count=messages, env=entry.env)
            tracer.terminate()
    if (syncs := trace.read_text().count("sync(")) < messages:
        raise SystemExit(f"{entry.label} acknowledged {messages} messages with only {syncs} syncs")


def first_get(entry: Entry) -> Figures:
    """A broker can listen before its queue is back, and fail the first tries."""
    for _ in range(600):
        try:
            return entry.contender.measure("first", env=entry.env)
        except WorkloadFailed as failure:
            last = failure
        time.sleep(0.1)
    raise SystemExit(f"{entry.label} lost its queue. {last}")


def measure_restart(entry: Entry, plan: Plan) -> Figures:
    contender = entry.contender
    with awake(contender):
        contender.measure("fill", connections=64, count=plan.restart_messages, env=entry.env)
        contender.kill()
        launched = contender.start()
        first = first_get(entry)
        figures = {"seconds": first["monotonic_s"] - launched, "mib": contender.memory_mib()}
    contender.kill()
    return figures


def enter_contenders(folder: Path) -> list[Entry]:
    tenace, durable, fast = Tenace(folder / "tenace"), ("W1", "W2", "W5"), ("W3", "W4")
    return [
        Entry("Tenace, TCP", tenace, durable + fast, tenace.over_tcp),
        Entry("Tenace, local", tenace, ("W1", "W2", "W3", "W4")),
        Entry("Valkey", Valkey(folder / "valkey"), durable),
        Entry("Valkey", Valkey(folder / "valkey-unlogged", logged=False), fast),
        Entry("RabbitMQ", RabbitMq(folder / "rabbitmq"), durable + fast),
        Entry("ActiveMQ", ActiveMq(folder / "activemq"), durable + fast),
        Entry("NATS", Nats(folder / "nats"), fast),
    ]


def peers(folder: Path, plan: Plan, record: Record) -> None:
    entries = enter_contenders(folder)
    with ExitStack() as stack:
        for contender in {entry.contender: None for entry in entries}:
            stack.callback(contender.kill)
            contender.start()
            contender.signal(signal.SIGSTOP)
        for entry in entries:
            seconds = plan.warm_up_s if entry.label == "ActiveMQ" else plan.window_s
            for workload in {"W2", "W3"} & set(entry.workloads):
                entry.measure(workload, seconds / 2)
        for _ in range(plan.rounds):
            record.add("W1", "The disk", entries[0].contender.measure("floor", plan.window_s, 4096))
            for workload in CONNECTIONS:
                for entry in (entry for entry in entries if workload in entry.workloads):
                    record.add(workload, entry.label, entry.measure(workload, plan.window_s))
        for entry in (entry for entry in entries if "W5" in entry.workloads):
            require_syncs(entry)
            record.add("W5", entry.label, measure_restart(entry, plan))
    record.versions.update({entry.contender.name: entry.contender.version() for entry in entries})
