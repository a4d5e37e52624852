"""The brokers, each started on loopback in a folder of its own."""

import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from steal import StealMeter

Figures = dict[str, float]
Rows = dict[str, Figures]  # By label.

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENACE_BUILD", ROOT / "build"))
PEERS = Path(os.environ.get("TENACE_PEERS", BUILD / "peers"))
PATIENCE_S = 180

_ports = iter(range(15000, 20000))


def free_port() -> int:
    for port in _ports:
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise SystemExit("no free port")


class WorkloadFailed(Exception):
    pass


class Contender:
    name = ""
    driver = ""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.env = {**os.environ, "PATH": f"{BUILD}/bin:{PEERS}/bin:{os.environ['PATH']}"}
        self.enter: list[str] = []  # What goes before a workload, to run it in another network namespace.
        self.process: subprocess.Popen[bytes] | None = None
        folder.mkdir(parents=True)

    def command(self) -> list[str]:
        raise NotImplementedError

    def version(self) -> str:
        [package] = PEERS.glob(f"conda-meta/{self.driver}-server-*.json")
        return str(json.loads(package.read_text())["version"])

    def is_ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def start(self) -> float:
        """Returns when it was launched, on the monotonic clock."""
        command, launched = self.command(), time.monotonic()
        with (self.folder / "output").open("ab") as output:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=self.env, stdout=output, stderr=output, start_new_session=True
            )
        while not self.is_ready():
            if self.process.poll() is not None or time.monotonic() - launched > PATIENCE_S:
                raise SystemExit(
                    f"{self.name} did not start:\n{(self.folder / 'output').read_text()[-2000:]}"
                )
            time.sleep(0.002)
        return launched

    def signal(self, number: int) -> None:
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, number)

    def kill(self) -> None:
        self.signal(signal.SIGKILL)
        if self.process:
            self.process.wait()

    def server_pid(self) -> int:
        """The largest process of its group, since some brokers start through a script."""
        assert self.process
        listed = subprocess.check_output(["ps", "-o", "pid=", "--sort=-rss", "-s", str(self.process.pid)])
        return int(listed.split()[0])

    def memory_mib(self, field: str = "VmHWM") -> float:
        status = Path(f"/proc/{self.server_pid()}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024

    def written_bytes(self) -> int:
        """What the server has sent to the disk."""
        return int(Path(f"/proc/{self.server_pid()}/io").read_text().split("\nwrite_bytes:")[1].split()[0])

    def workload_command(self, workload: str, seconds: float, *more: int) -> list[str]:
        numbers = takewhile(bool, [self.port, round(seconds * 1000), *more])  # It takes no zero.
        return [*self.enter, str(BUILD / "bench/workload"), self.driver, workload, *map(str, numbers)]

    def measure(
        self,
        workload: str,
        seconds: float = 1,
        size: int = 2048,
        connections: int = 1,
        count: int = 0,
        turn: int = 0,
        env: dict[str, str] | None = None,
    ) -> Figures:
        command = self.workload_command(workload, seconds, size, connections, count, turn)
        steal = StealMeter()
        ended = subprocess.run(
            command, cwd=self.folder, env={**self.env, **(env or {})}, capture_output=True, text=True
        )
        if ended.returncode != 0:
            raise WorkloadFailed(f"{workload} on {self.name} exited with {ended.returncode}: {ended.stderr}")
        return dict(json.loads(ended.stdout), stolen_percent=steal.percent())


class Tenace(Contender):
    name = driver = "tenace"

    def __init__(self, folder: Path, qmgr: str = "BENCH", build: Path = BUILD) -> None:
        super().__init__(folder)
        self.qmgr = qmgr
        self.under: list[str] = []  # A program that runs the server, such as valgrind.
        self.env["TENACE_HOME"] = str(folder)
        self.env["PATH"] = f"{build}/bin:{self.env['PATH']}"
        self.env["LD_LIBRARY_PATH"] = f"{build}/lib64"
        self.over_tcp = {"MQ_CONNECT_TYPE": "CLIENT", "MQSERVER": f"APP/TCP/127.0.0.1({self.port})"}
        queues = ["Q", "REPLY", *(f"{kind}{pair}" for kind in ("REQUEST", "REPLY") for pair in range(10))]
        self.run("crtmqm", "-z", qmgr)
        self.run("strmqm", "-z", qmgr)
        self.mqsc(
            "ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' ')",
            *(f"DEFINE QLOCAL({queue}) MAXDEPTH(999999999)" for queue in queues),
            "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)",
            f"DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT({self.port}) CONTROL(QMGR)",
        )
        self.run("endmqm", "-i", "-z", qmgr)

    def run(self, *command: str, script: str = "") -> str:
        return subprocess.check_output(command, input=script, env=self.env, text=True)

    def mqsc(self, *commands: str) -> str:
        return self.run("runmqsc", self.qmgr, script="\n".join(commands))

    def command(self) -> list[str]:
        return [*self.under, "tenace", "serve", self.qmgr]

    def version(self) -> str:
        return self.run("dspmqver", "-b", "-f", "2").strip()

    def loop_thread_cpu_s(self) -> float:
        pid = self.server_pid()
        return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9


@contextmanager
def serving(folder: Path, qmgr: str = "BENCH") -> Iterator[Tenace]:
    tenace = Tenace(folder, qmgr)
    try:
        tenace.start()
        yield tenace
    finally:
        tenace.kill()


class Valkey(Contender):
    name = driver = "valkey"

    def __init__(self, folder: Path, logged: bool = True) -> None:
        super().__init__(folder)
        self.logged = logged

    def command(self) -> list[str]:
        log = ["--appendonly", "yes" if self.logged else "no", "--appendfsync", "always"]
        return ["valkey-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", *log]

    def is_ready(self) -> bool:
        if not super().is_ready():
            return False
        with socket.create_connection(("127.0.0.1", self.port)) as link:
            link.sendall(b"LLEN Q\r\n")
            return link.recv(100).startswith(b":")


class RabbitMq(Contender):
    name = driver = "rabbitmq"

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        (folder / "rabbitmq.conf").write_text(f"listeners.tcp.1 = 127.0.0.1:{self.port}\n")
        (folder / "plugins").write_text("[].\n")
        self.env.update(
            HOME=str(folder),
            ERL_EPMD_ADDRESS="127.0.0.1",
            ERL_EPMD_PORT=str(free_port()),
            RABBITMQ_NODENAME="bench@localhost",
            RABBITMQ_DIST_PORT=str(free_port()),
            RABBITMQ_CONFIG_FILE=str(folder / "rabbitmq.conf"),
            RABBITMQ_ENABLED_PLUGINS_FILE=str(folder / "plugins"),
            RABBITMQ_MNESIA_BASE=str(folder / "data"),
            RABBITMQ_LOG_BASE=str(folder / "log"),
            RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS="-kernel inet_dist_use_interface {127,0,0,1}",
        )

    def command(self) -> list[str]:
        # Started first, epmd stays in the process group and ends with it.
        return ["sh", "-c", "epmd & exec rabbitmq-server"]


class ActiveMq(Contender):
    name = driver = "activemq"
    scheme = "stomp"

    def command(self) -> list[str]:
        no_delay = "wireFormat.tcpNoDelayEnabled=true&transport.tcpNoDelay=true"
        broker = f"broker:({self.scheme}://127.0.0.1:{self.port}?{no_delay})"
        options = f"?useJmx=false&advisorySupport=false&dataDirectory={self.folder}/data"
        home = [f"-Dactivemq.{name}={self.folder}" for name in ("base", "conf", "data")]
        program = ["-Dactivemq.home=/usr/share/activemq", "-jar", "/usr/share/activemq/bin/activemq.jar"]
        return ["java", "-Xmx1g", *home, *program, "start", broker + options]

    def version(self) -> str:
        return subprocess.check_output(
            ["dpkg-query", "-Wf", "${source:Upstream-Version}", "activemq"], text=True
        )


class Nats(Contender):
    name = driver = "nats"

    def command(self) -> list[str]:
        return [str(PEERS / "usr/sbin/nats-server"), "--addr", "127.0.0.1", "--port", str(self.port)]

    def version(self) -> str:
        return subprocess.check_output([self.command()[0], "--version"], text=True).split(" v")[-1].strip()
