"""A PostgreSQL server of a test's own: on loopback, in a temporary folder, with a password."""

import contextlib
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import PATIENCE, free_port, wait_until

SETTINGS = (
    "--listen_addresses=127.0.0.1",
    "--unix_socket_directories=",
    "--max_prepared_transactions=500",
    "--dynamic_shared_memory_type=mmap",
)


class Postgres:
    def __init__(self):
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        assert found, "run scripts/install-packages test first"
        self.bin = found[-1].parent
        self.path = Path(tempfile.mkdtemp(prefix="tenace-postgres-"))
        self.port, self.server = free_port(), None
        password = secrets.token_hex()
        self.url = f"postgresql://127.0.0.1:{self.port}/postgres?user=bank&password={password}"
        self.how = {"cwd": self.path}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.how["user"] = "nobody"
            shutil.chown(self.path, "nobody")
        (self.path / "password").write_text(password)
        initdb = (
            self.bin / "initdb",
            "-N",
            "-U",
            "bank",
            "-A",
            "md5",
            "--pwfile=password",
            "--no-locale",
            "data",
        )
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE, **self.how)

    def _psql(self, statement):
        command = (self.bin / "psql", "-XAtq", "-c", statement, self.url)
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)

    def numbers(self, statement):
        result = self._psql(statement)
        assert result.returncode == 0, result.stderr
        return [int(line) for line in result.stdout.split()]

    def start(self):
        def answers():
            # It refuses to start while a killed process still has its shared memory.
            if not self.server or self.server.poll() is not None:
                with open(self.path / "log", "a") as log:
                    command = (self.bin / "postgres", "-D", "data", "-p", str(self.port), *SETTINGS)
                    self.server = subprocess.Popen(command, stderr=log, **self.how)
            return self._psql("SELECT 1").returncode == 0

        wait_until(answers, "PostgreSQL to start")

    def kill(self):
        """SIGKILL for all its processes. Each has a process group of its own."""
        pid = self.server.pid
        self.server.send_signal(signal.SIGSTOP)
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)
        self.server.kill()
        self.server.wait()

    def close(self):
        if self.server:
            self.server.send_signal(signal.SIGQUIT)
            self.server.wait()
            print(
                f"--- PostgreSQL\n{(self.path / 'log').read_text()[-2000:]}"
            )  # Shown only if the test failed.
        shutil.rmtree(self.path)


@pytest.fixture
def database():
    with contextlib.closing(Postgres()) as server:
        server.start()
        yield server
