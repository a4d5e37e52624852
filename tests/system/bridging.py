"""Two queue managers and a bridge. OLD stands for the foreign one, and Tenace's library for its library."""

import subprocess

from harness import LIB, PATIENCE

LIBRARY = LIB / "libmqic_r.so"


class Bridged:
    def __init__(self, home):
        self.home, self.new, self.old = home, home.create("NEW"), home.create("OLD")
        self.server = f"BRIDGE/TCP/127.0.0.1({self.old.listen()})"
        self.log_file = home.path / "bridge.log"

    def words(self, *flags):
        return "tenace", "bridge", "NEW", "OLD", "--library", LIBRARY, "--server", self.server, *flags

    def prepare(self, *flags):
        output = self.old.mqsc(self.home.run(*self.words(*flags, "--print-mqsc", "foreign")).stdout, False)
        assert "No commands have a syntax error" in output

    def start(self, *flags):
        with self.log_file.open("a") as log:
            self.process = self.home.spawn(*self.words(*flags), stdout=subprocess.DEVNULL, stderr=log)
        return self.process

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0

    def run(self, *flags, **how):
        self.prepare(*flags)
        return self.home.run(*self.words(*flags), **how)

    def both(self, script):
        for qmgr in (self.new, self.old):
            qmgr.mqsc(script)

    def log(self):
        return self.log_file.read_text()


def descriptor(message):
    """All of it that a move keeps."""
    return bytes(type(message.md).from_buffer_copy(message.md).set(BackoutCount=0))
