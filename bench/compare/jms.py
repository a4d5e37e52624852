"""W9: one JMS program, with each broker's own client."""

import json
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

from against_peers import awake
from contenders import BUILD, ActiveMq, Contender, Figures, Tenace, WorkloadFailed
from record import Plan, Record

JAVA = BUILD / "java/bench"


class OpenWire(ActiveMq):
    scheme = "tcp"


class Artemis(Contender):
    """As `artemis create` sets it up, which measures the disk to tune the journal."""

    name = driver = "artemis"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        [self.archive] = JAVA.glob("lib/apache-artemis-*-bin.tar.gz")
        subprocess.run(["tar", "-xf", self.archive, "--strip-components=1"], cwd=folder, check=True)
        options = (
            f"--silent --host 127.0.0.1 --default-port {self.port} --queues Q "
            "--allow-anonymous --user bench --password bench --no-web "
            "--no-amqp-acceptor --no-mqtt-acceptor --no-stomp-acceptor --no-hornetq-acceptor"
        )
        command = ["bin/artemis", "create", *options.split(), "broker"]
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def command(self) -> list[str]:
        return ["broker/bin/artemis", "run"]

    def version(self) -> str:
        return self.archive.name.split("-")[2]


class JmsProgram:
    """It lasts for all the rounds, and is suspended with its broker."""

    def __init__(self, broker: Contender) -> None:
        self.broker = broker
        classes = f"{JAVA}/classes:{JAVA}/lib/*"
        command = ["java", "-Xmx1g", "-cp", classes, "JmsWorkload", broker.driver, str(broker.port)]
        self.process = subprocess.Popen(
            command, cwd=broker.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def measure(self, workload: str, seconds: float) -> Figures:
        assert self.process.stdin and self.process.stdout
        with awake(self.broker):
            self.process.send_signal(signal.SIGCONT)
            print(workload, round(seconds * 1000), file=self.process.stdin, flush=True)
            answer = self.process.stdout.readline()
            self.process.send_signal(signal.SIGSTOP)
        if not answer:
            raise WorkloadFailed(f"the JMS program's {workload} on {self.broker.name} failed")
        return dict(json.loads(answer))


def jms(folder: Path, plan: Plan, record: Record) -> None:
    brokers = {
        "Tenace, TCP": Tenace(folder / "tenace"),
        "ActiveMQ": OpenWire(folder / "activemq"),
        "Artemis": Artemis(folder / "artemis"),
    }
    workloads, programs = ("listeners", "stream"), {}
    with ExitStack() as stack:
        for label, broker in brokers.items():
            record.versions[broker.name] = broker.version()
            stack.callback(broker.kill)
            broker.start()
            programs[label] = program = JmsProgram(broker)
            stack.callback(program.process.kill)
            for workload in workloads:
                program.measure(workload, plan.warm_up_s)
        for _ in range(plan.rounds):
            for workload in workloads:
                for label, program in programs.items():
                    record.add(f"W9 {workload}", label, program.measure(workload, plan.window_s))
