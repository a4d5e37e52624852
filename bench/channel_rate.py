#!/usr/bin/env python3
"""channel_rate.py [COUNT [BYTES]]: the rate of a channel with BATCHSZ(50), from a loaded transmission queue.

The commands come from PATH, and the queue managers live in a new folder under TMPDIR.
"""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time

POLL_SECONDS = 0.02
PATIENCE_SECONDS = 600


def run(*words: str, text: str = "") -> str:
    return subprocess.run(words, input=text, text=True, capture_output=True, check=True).stdout


def number(qmgr: str, target: str, name: str) -> int:
    found = re.search(rf"\b{name}\((\d+)\)", run("runmqsc", qmgr, text=f"DISPLAY {target} {name}\n"))
    return int(found[1]) if found else 0


def define() -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    receiving = f"""DEFINE QLOCAL(IN) MAXDEPTH(999999999)
        DEFINE CHANNEL(C) CHLTYPE(RCVR)
        SET CHLAUTH(C) TYPE(ADDRESSMAP) ADDRESS('127.0.0.1') USERSRC(CHANNEL)
        DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT({port})
        START LISTENER(L)"""
    sending = f"""DEFINE QLOCAL(B) USAGE(XMITQ) MAXDEPTH(999999999)
        DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(B) CONNAME('127.0.0.1({port})') BATCHSZ(50)"""
    run("runmqsc", "B", text=receiving)
    run("runmqsc", "A", text=sending)


def measure(kind: str, count: int, size: int) -> float:
    run(
        "tenace",
        "put",
        "A",
        "IN",
        "--qmgr",
        "B",
        f"--{kind}",
        "--lines",
        "-q",
        text=("x" * size + "\n") * count,
    )
    start = time.monotonic()
    run("runmqsc", "A", text="START CHANNEL(C)\n")
    while number("A", "QLOCAL(B)", "CURDEPTH") > 0:
        if time.monotonic() - start > PATIENCE_SECONDS:
            sys.exit("the messages did not move")
        time.sleep(POLL_SECONDS)
    run("runmqsc", "A", text="STOP CHANNEL(C)\n")  # It answers once the last batch is confirmed.
    seconds = time.monotonic() - start
    if number("B", "QLOCAL(IN)", "CURDEPTH") != count:
        sys.exit("not every message arrived once")
    run("runmqsc", "B", text="CLEAR QLOCAL(IN)\n")
    return count / seconds


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    size = int(sys.argv[2]) if len(sys.argv) > 2 else 2048
    with tempfile.TemporaryDirectory() as home:
        os.environ["TENACE_HOME"] = home
        try:
            for name in "AB":
                run("crtmqm", name)
                run("strmqm", name)
            define()
            for kind in ("persistent", "non-persistent"):
                print(f"{kind}: {measure(kind, count, size):,.0f} messages of {size} bytes a second")
        finally:
            for name in "AB":
                subprocess.run(["endmqm", "-i", name], capture_output=True)


if __name__ == "__main__":
    main()
