"""The measurements that no peer takes part in. Each gives rows of figures, by label."""

import json
import re
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from contenders import Rows, Tenace, serving
from depth import depth
from record import Plan


def over_tls(tenace: Tenace) -> dict[str, str]:
    key = tenace.folder / "key"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=bench"]
    subprocess.run([*request, "-keyout", f"{key}.key", "-out", f"{key}.crt"], check=True, capture_output=True)
    tenace.mqsc(f"ALTER QMGR SSLKEYR('{key}')", "DEFINE CHANNEL(TLS) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS13)")
    channel = {
        "name": "TLS",
        "type": "clientConnection",
        "clientConnection": {
            "connection": [{"host": "127.0.0.1", "port": tenace.port}],
            "queueManager": "BENCH",
        },
        "transmissionSecurity": {"cipherSpecification": "ANY_TLS13"},
    }
    table = tenace.folder / "channels.json"
    table.write_text(json.dumps({"channel": [channel]}))
    return {"MQ_CONNECT_TYPE": "CLIENT", "MQCCDTURL": f"file://{table}", "MQSSLKEYR": str(key)}


def variations(folder: Path, plan: Plan) -> Rows:
    """W2 over TCP, with one thing changed at a time; then W6."""
    rows = Rows()
    with serving(folder) as tenace:

        def vary(
            label: str, size: int = 2048, pairs: int = 32, env: dict[str, str] = tenace.over_tcp
        ) -> None:
            cpu_s = tenace.loop_thread_cpu_s()
            rows[label] = figures = tenace.measure("W2", plan.window_s, size, pairs, env=env)
            figures["loop_thread_bound"] = figures.pop("messages") / (tenace.loop_thread_cpu_s() - cpu_s)

        tenace.measure("W2", plan.window_s, connections=32, env=tenace.over_tcp)
        vary("W2, 64 bytes", size=64)
        vary("W2, 64 KiB", size=64 << 10)
        for pairs in (1, 5, 50, 500):
            vary(f"W2, {2 * pairs} connections", pairs=pairs)
        vary("W2, TLS 1.3", env=over_tls(tenace))
        for workload in ("W6", "W6-non-persistent"):
            rows[f"{workload}, local"] = tenace.measure(workload, 2 * plan.window_s, connections=30)
    return rows


def channel(folder: Path, plan: Plan) -> Rows:
    """W7."""
    count = plan.restart_messages // 2
    with serving(folder / "from") as source, serving(folder / "to", "FAR") as target:
        target.mqsc("DEFINE CHANNEL(ON) CHLTYPE(RCVR)")
        source.mqsc(
            "DELETE QLOCAL(Q)",
            "DEFINE QLOCAL(FAR) USAGE(XMITQ) MAXDEPTH(999999999)",
            "DEFINE QREMOTE(Q) RNAME(Q) RQMNAME(FAR)",
            f"DEFINE CHANNEL(ON) CHLTYPE(SDR) XMITQ(FAR) CONNAME('127.0.0.1({target.port})') BATCHSZ(50)",
        )
        source.measure("fill", connections=64, count=count)
        started = time.monotonic()
        source.mqsc("START CHANNEL(ON)")
        while not re.search(rf"CURDEPTH\({count}\)", target.mqsc("DISPLAY QLOCAL(Q) CURDEPTH")):
            time.sleep(0.05)
        return {"W7": {"rate": count / (time.monotonic() - started)}}


def steady(folder: Path, plan: Plan) -> Rows:
    with serving(folder) as tenace, ThreadPoolExecutor() as background:
        run = background.submit(tenace.measure, "W2", plan.steady_s, connections=32, env=tenace.over_tcp)
        samples = []
        for _ in range(20):
            time.sleep(plan.steady_s / 21)
            usage = subprocess.run(["du", "-sm", str(folder)], capture_output=True).stdout
            samples.append((tenace.memory_mib("VmRSS"), int(usage.split()[0])))
        figures = run.result()
    for half, part in (("first_half", samples[:10]), ("second_half", samples[10:])):
        figures[f"{half}_memory_mib"], figures[f"{half}_disk_mib"] = map(max, zip(*part, strict=True))
    return {f"W2 for {plan.steady_s} s": figures}


def idle(folder: Path, plan: Plan) -> Rows:
    with serving(folder) as tenace:
        cpu_s = tenace.loop_thread_cpu_s()
        time.sleep(2 * plan.window_s)
        figures = {"cpu_percent": (tenace.loop_thread_cpu_s() - cpu_s) * 50 / plan.window_s}
        figures["memory_mib"] = tenace.memory_mib("VmRSS")
        started = time.monotonic()
        tenace.run("crtmqm", "-z", "NEW")
        tenace.run("strmqm", "-z", "NEW")
        tenace.run("tenace", "put", "NEW", "SYSTEM.DEFAULT.LOCAL.QUEUE", "--persistent", "first")
        figures["create_start_put_ms"] = (time.monotonic() - started) * 1000
        tenace.run("endmqm", "-i", "-z", "NEW")
        return {"Idle": figures}


PARTS: dict[str, Callable[[Path, Plan], Rows]] = {
    part.__name__: part for part in (idle, variations, channel, depth, steady)
}
