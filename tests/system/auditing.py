"""Runs `tenace audit` and `tenace explain` on MQSC text."""

import json


class Offline:
    def __init__(self, home):
        self.home = home

    def run(self, *args, **options):
        return self.home.run("tenace", *args, check=False, cwd=self.home.path, **options)

    def write(self, name, text):
        (self.home.path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def files(self, scripts):
        """`scripts` is the MQSC of queue manager A, or a dict by queue manager."""
        scripts = {"A": scripts} if isinstance(scripts, str) else scripts
        return [
            word for name, text in scripts.items() for word in ("--mqsc", self.write(f"{name}.mqsc", text))
        ]

    def audit(self, scripts, *flags):
        return self.run("audit", *self.files(scripts), *flags)

    def report(self, scripts, *flags):
        return json.loads(self.audit(scripts, "--json", *flags).stdout)

    def explain(self, scripts, *args):
        return self.run("explain", *args, *self.files(scripts))

    def explanation(self, scripts, *args):
        return json.loads(self.explain(scripts, *args, "--json").stdout)


def keys(report, *severities):
    """(rule, queue manager, object) of each finding, or of those with these severities."""
    return [
        (finding["rule"], finding["qmgr"], finding["object"])
        for finding in report["findings"]
        if not severities or finding["severity"] in severities
    ]


def problems(report):
    return keys(report, "warning", "error")


def sender(to, channel, queue="", more=""):
    """A transmission queue named `to`, and its channel."""
    return (
        f"DEFINE QLOCAL({to}) USAGE(XMITQ) {queue}\n"
        f"DEFINE CHANNEL({channel}) CHLTYPE(SDR) XMITQ({to}) CONNAME('localhost(1414)') {more}\n"
    )


def receiver(channel, more=""):
    return f"ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)\nDEFINE CHANNEL({channel}) CHLTYPE(RCVR) {more}\n"


def member(name, cluster="C"):
    return (
        "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)\n"
        f"DEFINE CHANNEL({cluster}.{name}) CHLTYPE(CLUSRCVR) CLUSTER({cluster}) CONNAME('localhost')\n"
    )


ALIAS_TRAP = {
    "A": "DEFINE QALIAS(PAY) TARGET(PAY.OUT)\n"
    "DEFINE QREMOTE(PAY.OUT) RNAME(PAY.IN) RQMNAME(B) DEFPSIST(YES)\n" + sender("B", "A.B", "DEFPSIST(YES)"),
    "B": "DEFINE QLOCAL(PAY.IN) DEFPSIST(YES)\n" + receiver("A.B"),
}
