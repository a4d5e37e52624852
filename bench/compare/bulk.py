"""The workloads in which the bytes written count: W10, and W2 with large messages."""

import signal
from contextlib import ExitStack
from pathlib import Path

from against_peers import awake
from contenders import RabbitMq, Tenace, serving
from record import Plan, Record

SUBSCRIBERS = 100
MIB = 1 << 20


def topics(folder: Path, plan: Plan, record: Record) -> None:
    """W10."""
    tenace = Tenace(folder / "tenace")
    sides = {"Tenace, TCP": tenace, "RabbitMQ": RabbitMq(folder / "rabbitmq")}
    with ExitStack() as stack:
        for broker in sides.values():
            stack.callback(broker.kill)
            broker.start()
            broker.measure("W10", plan.window_s, connections=SUBSCRIBERS, env=tenace.over_tcp)
            broker.signal(signal.SIGSTOP)
        for _ in range(plan.rounds):
            for label, broker in sides.items():
                with awake(broker):
                    before = broker.written_bytes()
                    figures = broker.measure(
                        "W10", plan.window_s, connections=SUBSCRIBERS, env=tenace.over_tcp
                    )
                    figures["written_kib"] = (broker.written_bytes() - before) / 1024 / figures["messages"]
                record.add("W10", label, figures)


def large(folder: Path, plan: Plan, record: Record) -> None:
    with serving(folder) as tenace:
        for _ in range(min(plan.rounds, 7)):
            record.add("Large", "The disk", {"mib_s": tenace.measure("floor", plan.window_s, MIB)["rate"]})
            figures = tenace.measure("W2", plan.window_s, 4 * MIB, 4, env=tenace.over_tcp)
            record.add("Large", "Tenace, TCP", {**figures, "mib_s": 4 * figures["rate"]})
