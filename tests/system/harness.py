"""Real Tenace processes in a private TENACE_HOME."""

import contextlib
import fcntl
import os
import re
import signal
import socket
import struct
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENACE_BUILD", ROOT / "build")).resolve()
BIN, LIB, INC = BUILD / "bin", BUILD / "lib64", BUILD / "inc"
PATIENCE = 60  # Seconds. Only a failing test waits this long.

_claimed_ports = []


def wait_until(condition, what="the condition", timeout=PATIENCE):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value


def free_port():
    """A port below the ephemeral range that no other test process has, so it stays free over restarts."""
    for attempt in range(10000):
        port = 20000 + (os.getpid() * 97 + len(_claimed_ports) + attempt) % 10000
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0tenace-test-port-{port}")
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
        except OSError:
            claim.close()
            continue
        _claimed_ports.append(claim)
        return port
    raise AssertionError("no free port")


def lock_holder(path):
    """The process that holds a queue manager's lock file, or None."""
    layout = "hhqqi4x"
    try:
        with open(path, "rb") as file:
            found = fcntl.fcntl(file, fcntl.F_GETLK, struct.pack(layout, fcntl.F_WRLCK, 0, 0, 0, 0))
    except OSError:
        return None
    kind, *_, pid = struct.unpack(layout, found)
    return None if kind == fcntl.F_UNLCK else pid


def kill_holder(path):
    if pid := lock_holder(path):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: lock_holder(path) != pid, "the killed queue manager to go")


class Home:
    """A TENACE_HOME, and every process started in it."""

    def __init__(self, path):
        self.path = Path(path)
        self._processes = []

    def env(self, extra=None):
        return {**os.environ, "TENACE_HOME": str(self.path), **(extra or {})}

    @staticmethod
    def _argv(program, args):
        return [str(BIN / program if (BIN / program).exists() else program), *map(str, args)]

    def run(self, program, *args, input="", check=True, env=None, timeout=PATIENCE, **options):
        """Runs a program from bin/ or PATH. The output is text unless `input` is bytes."""
        result = subprocess.run(
            self._argv(program, args),
            input=input,
            capture_output=True,
            env=self.env(env),
            timeout=timeout,
            **({} if isinstance(input, bytes) else {"encoding": "utf-8", "errors": "replace"}),
            **options,
        )
        assert not check or result.returncode == 0, (
            f"{program} {args} exited with {result.returncode}:\n{result.stdout}\n{result.stderr}"
        )
        return result

    def spawn(self, program, *args, env=None, **options):
        """Starts a program, which is killed with its children when the test ends."""
        options.setdefault("stdin", subprocess.DEVNULL)
        process = subprocess.Popen(
            self._argv(program, args), env=self.env(env), start_new_session=True, **options
        )
        self._processes.append(process)
        return process

    def create(self, name="QM1", *flags, start=True):
        self.run("crtmqm", *flags, name)
        qmgr = QueueManager(self, name)
        return qmgr.start() if start else qmgr

    def compile(self, source, library="mqm_r"):
        """Builds a C program against the headers and library, and returns its path."""
        program = Path(tempfile.mkdtemp(dir=self.path)) / Path(source).stem
        link = [f"-L{LIB}", f"-Wl,-rpath,{LIB}", f"-l{library}", "-pthread"]
        self.run("cc", "-Wall", "-Werror", f"-I{INC}", source, "-o", program, *link)
        return program

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        for lock in self.path.glob("qmgrs/*/lock"):
            kill_holder(lock)


class QueueManager:
    def __init__(self, home, name):
        self.home = home
        self.name = name
        self.folder = home.path / "qmgrs" / re.sub(r"^\.", "!", name.replace("/", "&"))

    @property
    def pid(self):
        """None unless it is running."""
        return lock_holder(self.folder / "lock")

    def start(self):
        self.home.run("strmqm", self.name)
        return self

    def serve(self, *flags, under=(), **options):
        """Runs `tenace serve`, perhaps under a program such as strace, and returns the process once ready."""
        options.setdefault("stderr", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.DEVNULL)
        process = self.home.spawn(*under, BIN / "tenace", "serve", *flags, self.name, **options)
        wait_until(lambda: process.poll() is not None or self.state() == "Running", f"{self.name} to start")
        assert process.poll() is None, self.log()
        return process

    def stop(self, mode="-i"):
        """A clean stop. Returns endmqm's result."""
        return self.home.run("endmqm", mode, self.name)

    def kill(self):
        assert self.pid, f"{self.name} is not running:\n{self.log()}"
        kill_holder(self.folder / "lock")

    def restart(self, kill=False):
        if kill:
            self.kill()
        else:
            self.stop()
        return self.start()

    def state(self):
        return re.search(r"STATUS\((.*?)\)", self.home.run("dspmq", "-m", self.name).stdout)[1]

    def mqsc(self, script, check=True):
        """Returns what runmqsc printed."""
        return self.home.run("runmqsc", self.name, input=script + "\n", check=check).stdout

    def attribute(self, target, name):
        """attribute("QLOCAL(Q)", "DEFPSIST") is "NO". None if there is no such object or status."""
        output = self.mqsc(f"DISPLAY {target} {name}", check=False)
        found = re.findall(rf"\b{name}\(((?:[^()]|\([^()]*\))*)\)", output.partition("AMQ")[2])
        return found[0].strip() if found else None

    def depth(self, queue):
        return int(self.attribute(f"QLOCAL('{queue}')", "CURDEPTH"))

    def listen(self, secure=False):
        """Starts a listener that comes back after a restart, and returns its port.

        Unless `secure`, the queue manager then trusts every peer, so a client of this process is its owner.
        """
        if not secure:
            self.mqsc("ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' ')")
        port = free_port()
        self.mqsc(
            f"DEFINE LISTENER(L{port}) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT({port}) CONTROL(QMGR)\n"
            f"START LISTENER(L{port})"
        )
        return port

    def log(self):
        path = self.folder / "errors" / "AMQERR01.LOG"
        return path.read_text(errors="replace") if path.exists() else ""

    def wait_for_log(self, text):
        wait_until(lambda: text in self.log(), f"{text!r} in the log of {self.name}")
