"""A private queue manager, by way of `tenace run`."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tenace.installation import PROGRAM


class TenaceError(Exception):
    """A command failed. The text says why."""


@dataclass(frozen=True)
class PurgedMessage:
    queue: str
    message_id: bytes
    data: bytes
    """Its first 16 KiB, with any MQ headers."""
    why: str
    """What made it non-persistent."""


@dataclass(frozen=True)
class Purge:
    messages: list[PurgedMessage]
    unlisted: Mapping[str, int]
    """How many more each queue lost, such as uncommitted ones."""


def data_of(message: Mapping[str, Any]) -> bytes:
    return bytes.fromhex(message["hex"]) if "hex" in message else str(message["text"]).encode()


class QueueManager:
    """It runs until `close()`, or until this process ends in any way, and then nothing of it is left."""

    def __init__(self, mqsc: Iterable[str | os.PathLike[str]] = (), name: str = "QM1") -> None:
        """`mqsc` names files or folders to apply. If one of their commands fails, so does this."""
        if isinstance(mqsc, (str, os.PathLike)):
            raise TypeError("mqsc takes a list of paths")
        with tempfile.TemporaryFile() as errors:
            self._process = subprocess.Popen(
                [PROGRAM, "run", f"--name={name}", *(f"--mqsc={os.fspath(path)}" for path in mqsc)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                start_new_session=True,  # Ctrl-C is for this process to deal with.
            )
            assert self._process.stdout
            line = self._process.stdout.readline()
            if not line:
                self.close()
                errors.seek(0)
                raise TenaceError(errors.read().decode(errors="replace").strip())
        self.environment: Mapping[str, str] = json.loads(line)
        """What `tenace run` gives its command."""
        self.name = name
        self.host = self.environment["TENACE_HOST"]
        self.port = int(self.environment["TENACE_PORT"])
        self.conn_name = f"{self.host}({self.port})"
        self.channel = self.environment["TENACE_CHANNEL"]
        self.user = self.environment["TENACE_USER"]
        self.password = self.environment["TENACE_PASSWORD"]
        self.admin_password = self.environment["TENACE_ADMIN_PASSWORD"]
        self.url = self.environment["TENACE_URL"]

    def __enter__(self) -> QueueManager:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        # Not just the end of its input: a forked child of this process may hold that open.
        self._process.terminate()
        with self._process:
            self._process.wait()

    def command(self, *words: str, input: bytes = b"") -> str:
        """The output of `tenace WORDS`."""
        if self._process.returncode is not None:
            raise TenaceError(f"Queue manager {self.name} was closed, and nothing of it is left.")
        environment = {**os.environ, **self.environment}
        done = subprocess.run([PROGRAM, *words], input=input, env=environment, capture_output=True)
        if done.returncode != 0:
            raise TenaceError((done.stdout + done.stderr).decode(errors="replace").strip())
        return done.stdout.decode(errors="replace")

    def log(self) -> str:
        """Its error log. Empty once it is closed."""
        logs = Path(self.environment["TENACE_HOME"]).glob("qmgrs/*/errors/AMQERR01.LOG")
        return "".join(path.read_text(errors="replace") for path in logs)

    def mqsc(self, commands: str) -> str:
        return self.command("runmqsc", self.name, input=commands.encode())

    def put(self, queue: str, data: str | bytes, *, persistent: bool | None = None) -> None:
        """Unless `persistent` is given, DEFPSIST of the first definition decides."""
        choice = [] if persistent is None else ["--persistent" if persistent else "--non-persistent"]
        self.command(
            "put", *choice, "--", self.name, queue, input=data.encode() if isinstance(data, str) else data
        )

    def get_all(self, queue: str) -> list[bytes]:
        """Empties the queue. Each message's data comes with any MQ headers."""
        messages = json.loads(self.command("get", "--all", "--json", "--", self.name, queue))
        return [data_of(message) for message in messages]

    def crash(self, *, stay_down: bool = False) -> Purge:
        """SIGKILL. Unless it is to stay down until `restart()`, it serves again when this returns."""
        return self._end("crash", *(["--stay-down"] if stay_down else []))

    def restart(self) -> Purge:
        """A clean stop, if it runs, and a start."""
        return self._end("restart")

    def _end(self, *words: str) -> Purge:
        told = json.loads(self.command(*words, "--json"))
        messages = [
            PurgedMessage(one["queue"], bytes.fromhex(one["messageId"]), data_of(one), one["why"])
            for one in told["purged"]
        ]
        return Purge(messages, told["unlisted"])
