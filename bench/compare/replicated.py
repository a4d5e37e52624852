"""W8: three instances of Tenace beside three nodes of RabbitMQ, and the time that a failover takes."""

import json
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from against_peers import CONNECTIONS
from contenders import PATIENCE_S, Contender, Figures, RabbitMq, Rows, free_port
from network import Network
from record import Plan, Record, progress

NAMES = ["a", "b", "c"]
MACHINES = [*NAMES, "client"]
STRIKE_AFTER_S, GAP_WINDOW_S = 1, 5


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"timed out waiting for {what}")
        time.sleep(0.05)


class Instance(Contender):
    name = driver = "tenace"

    def __init__(self, folder: Path, instance: str, ini: str, host: list[str]) -> None:
        super().__init__(folder / instance)
        self.instance, self.host = instance, host
        self.env["TENACE_HOME"] = str(self.folder)
        self.run("crtmqm", "-lr", instance, "-z")
        with (self.folder / "qmgrs/BENCH/qm.ini").open("a") as file:
            file.write(ini)

    def run(self, *command: str, script: str = "") -> str:
        return subprocess.check_output([*command, "BENCH"], input=script, env=self.env, text=True)

    def command(self) -> list[str]:
        return [*self.host, "tenace", "serve", "BENCH"]

    def is_ready(self) -> bool:
        return self.run("dspmq", "-m").strip().endswith(("(Replica)", "(Running)"))

    def elections(self) -> int:
        return int(json.loads(self.run("tenace", "status", "--json"))["group"]["elections"])


class TenaceGroup:
    """On loopback, as the other brokers are; or in a network, where the links use TLS."""

    def __init__(self, folder: Path, network: Network | None) -> None:
        folder.mkdir(parents=True)
        hosts = {name: network.address(name) if network else "127.0.0.1" for name in NAMES}
        ini = f"   KeyRepository={make_key(folder)}\n" if network else ""
        for name, host in hosts.items():
            ini += f"NativeHAInstance:\n   Name={name}\n   ReplicationAddress={host}({free_port()})\n"
        self.port = free_port()
        self.nodes = [Instance(folder, name, ini, network.enter(name) if network else []) for name in NAMES]
        connection = [{"host": host, "port": self.port} for host in dict.fromkeys(hosts.values())]
        channel = {
            "name": "APP",
            "type": "clientConnection",
            "clientConnection": {"queueManager": "BENCH", "connection": connection},
            "connectionManagement": {"defaultReconnect": "yes" if network else "no"},
        }
        (folder / "channels.json").write_text(json.dumps({"channel": [channel]}))
        self.client = Contender(folder / "client")
        self.client.driver = "tenace"
        self.client.env.update(MQ_CONNECT_TYPE="CLIENT", MQCCDTURL=str(folder / "channels.json"))
        self.client.enter = network.enter("client") if network else []
        self.bound = "" if network else "IPADDR('127.0.0.1')"

    def start(self) -> None:
        for node in self.nodes:
            node.start()
        commands = [
            "ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' ')",
            "DEFINE QLOCAL(Q) MAXDEPTH(999999999)",
            "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)",
            f"DEFINE LISTENER(L) TRPTYPE(TCP) {self.bound} PORT({self.port}) CONTROL(QMGR)",
            "START LISTENER(L)",
        ]
        self.active().run("runmqsc", script="\n".join(commands))

    def active(self) -> Instance:
        """Once all are in sync."""

        def leaders() -> list[Instance]:
            views = {node: node.run("dspmq", "-o", "nativeha", "-m") for node in self.nodes}
            return [node for node, view in views.items() if "ROLE(Active)" in view and "QUORUM(3/3)" in view]

        wait_for(leaders, "three instances in sync")
        return leaders()[0]


def make_key(folder: Path) -> Path:
    key = folder / "key.pem"
    curve = "-newkey ec -pkeyopt ec_paramgen_curve:P-256"
    command = f"openssl req -x509 {curve} -nodes -subj /CN=bench -keyout - -out -"
    key.write_bytes(subprocess.check_output(command.split(), stderr=subprocess.DEVNULL))
    return key


@contextmanager
def tenace_group(folder: Path, network: Network | None = None) -> Iterator[TenaceGroup]:
    group = TenaceGroup(folder, network)
    with ExitStack() as stack:
        for node in group.nodes:
            stack.callback(node.kill)
        group.start()
        yield group


class RabbitNode(RabbitMq):
    def __init__(self, folder: Path, name: str, first: "RabbitNode | None") -> None:
        super().__init__(folder / name)
        self.node, self.first = f"{name}@localhost", first
        self.env.update(RABBITMQ_NODENAME=self.node, RABBITMQ_ERLANG_COOKIE="bench")
        self.env["RABBITMQ_CTL_ERL_ARGS"] = "-kernel inet_dist_use_interface {127,0,0,1}"
        if first:
            self.env["ERL_EPMD_PORT"] = first.env["ERL_EPMD_PORT"]

    def command(self) -> list[str]:
        return ["rabbitmq-server"] if self.first else super().command()

    def control(self, *command: str) -> str:
        return subprocess.check_output(command, env=self.env, text=True, stderr=subprocess.DEVNULL)


@contextmanager
def rabbit_cluster(folder: Path) -> Iterator[list[RabbitNode]]:
    """The first node declares the queue, and so leads it."""
    first = RabbitNode(folder, NAMES[0], None)
    nodes = [first, *(RabbitNode(folder, name, first) for name in NAMES[1:])]
    with ExitStack() as stack:
        for node in nodes:
            stack.callback(node.kill)
            node.start()
        for node in nodes[1:]:
            node.control("rabbitmqctl", "join_cluster", first.node)
        first.measure("W1", 0.2)
        members = json.loads(
            first.control("rabbitmq-queues", "quorum_status", "Q.quorum", "--formatter=json")
        )
        if len(members) != len(nodes):
            raise SystemExit(f"RabbitMQ's queue has {len(members)} members")
        yield nodes


def summary(runs: list[Figures], figure: str) -> Figures:
    values = [run[figure] for run in runs]
    return {figure: median(values), "least": min(values), "most": max(values)}


def gap_around(client: Contender, strike: Callable[[], object]) -> Figures:
    """From the start of the fault to the first acknowledgement after it."""
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(client.measure, "gap", GAP_WINDOW_S)
        time.sleep(STRIKE_AFTER_S)
        struck = time.monotonic()
        strike()
        figures = sending.result()
    if figures["monotonic_s"] < struck:
        raise SystemExit(f"the longest gap, {figures['gap_s']} s, came before the fault")
    return {"seconds": figures["monotonic_s"] - struck}


def beside_rabbitmq(folder: Path, plan: Plan, record: Record) -> None:
    with tenace_group(folder / "tenace") as tenace, rabbit_cluster(folder / "rabbitmq") as cluster:
        sides: dict[str, Contender] = {"Tenace, TCP": tenace.client, "RabbitMQ": cluster[0]}
        # Neither is paused while the other runs, since its members would take that for a failure.
        for client in sides.values():
            client.measure("W2", plan.window_s, connections=CONNECTIONS["W2"])
        for _ in range(plan.rounds):
            for workload in ("W1", "W2"):
                for label, client in sides.items():
                    figures = client.measure(workload, plan.window_s, connections=CONNECTIONS[workload])
                    record.add(f"W8 {workload}", label, figures)
        cluster[0].measure("fill", connections=64, count=plan.restart_messages)
        record.alone["Failover of RabbitMQ: SIGKILL"] = gap_around(cluster[1], cluster[0].kill)


def failovers(folder: Path, plan: Plan) -> Rows:
    rows = Rows()
    with closing(Network(MACHINES)) as network, tenace_group(folder, network) as group:
        strikes: dict[str, Callable[[Instance], object]] = {
            "SIGKILL": lambda active: active.signal(signal.SIGKILL),
            "endmqm -s": lambda active: active.run("endmqm", "-s"),
            "cut off from the replicas": lambda active: network.isolate(active.instance, NAMES),
            "cut off from the client too": lambda active: network.isolate(active.instance, MACHINES),
        }
        group.client.measure("fill", connections=64, count=plan.restart_messages)
        for name, strike in strikes.items():
            runs = []
            for _ in range(min(plan.rounds, 5)):
                active = group.active()
                runs.append(gap_around(group.client, partial(strike, active)))
                progress(f"{name}: {runs[-1]}")
                network.heal()
                if active.process and active.process.poll() is not None:
                    active.start()
            rows[f"Failover: {name}"] = summary(runs, "seconds")
    return rows


def deep_failover(folder: Path, plan: Plan) -> Rows:
    """The next leader's recovery outlasts an election time-out, and must not cost it its place."""
    with tenace_group(folder) as group:
        group.client.measure("load", size=64, connections=4, count=plan.deep_messages)
        active = group.active()
        replicas = [node for node in group.nodes if node is not active]
        figures = {"replica_mib": replicas[0].memory_mib(), "leader_mib": active.memory_mib()}
        before, struck = replicas[0].elections(), time.monotonic()
        active.signal(signal.SIGKILL)
        wait_for(lambda: any("(Running)" in node.run("dspmq", "-m") for node in replicas), "a successor")
        figures["seconds"] = group.client.measure("first")["monotonic_s"] - struck
        figures["elections"] = replicas[0].elections() - before
    return {f"W8, SIGKILL to the first get, with {plan.deep_messages} queued": figures}


def steady_group(folder: Path, plan: Plan) -> Rows:
    with tenace_group(folder) as group:
        before = sum(node.elections() for node in group.nodes)
        figures = group.client.measure("W2", plan.steady_s, connections=CONNECTIONS["W2"])
        figures["elections"] = sum(node.elections() for node in group.nodes) - before
    return {f"W8, W2 for {plan.steady_s} s": figures}


GROUP_PARTS = {
    "failover": failovers,
    "group-depth": deep_failover,
    "group-steady": steady_group,
}
