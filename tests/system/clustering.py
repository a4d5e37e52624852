"""Clusters of real queue managers on loopback."""

import json
import re

import pytest
from estate import admit
from harness import free_port, wait_until

import mqi

QUICK = "SHORTTMR(0) SHORTRTY(999999)"
TRANSMIT = "SYSTEM.CLUSTER.TRANSMIT.QUEUE"


def rows(qmgr, command):
    """Each record of a DISPLAY, as a dict."""
    records = re.split(r"AMQ8\d+I.*", qmgr.mqsc(command, check=False))[1:]
    pairs = (re.findall(r"(\w+)\(((?:[^()]|\([^()]*\))*)\)", record) for record in records)
    return [{name: value.strip() for name, value in record} for record in pairs]


def explain(qmgr, *words):
    return json.loads(qmgr.home.run("tenace", "explain", qmgr.name, *words, "--json", check=False).stdout)


def waiting(qmgr):
    """Also what is in doubt."""
    [status] = rows(qmgr, f"DISPLAY QSTATUS({TRANSMIT}) CURDEPTH UNCOM")
    return int(status["CURDEPTH"]) + (status["UNCOM"] not in ("NO", "0"))


class Cluster:
    """Its first member is its full repository."""

    def __init__(self, home, name="C"):
        self.home, self.name, self.members, self.repository = home, name, [], None

    def create(self, name):
        qmgr = self.home.create(name, "-u", "SYSTEM.DEAD.LETTER.QUEUE")
        qmgr.port = qmgr.listen(secure=True)
        return qmgr

    def add(self, member, receiver="", script="", wait=True):
        """`member` is a name, or a queue manager that has a `port`."""
        qmgr = self.create(member) if isinstance(member, str) else member
        admit(qmgr, f"{self.name}.*")
        qmgr.mqsc(f"{script}\n{self.definition(qmgr, 'CLUSRCVR')} {receiver}")
        if self.repository:
            qmgr.mqsc(self.definition(self.repository, "CLUSSDR"))
        else:
            self.repository = qmgr
            qmgr.mqsc(f"ALTER QMGR REPOS({self.name})")
        self.members.append(qmgr)
        if wait and qmgr is not self.repository:
            qmgr.wait_for_log(f"Cluster {self.name}: in touch")
        return qmgr

    def add_repository(self, name):
        qmgr = self.add(name, script=f"ALTER QMGR REPOS({self.name})")
        self.repository.mqsc(self.definition(qmgr, "CLUSSDR"))
        self.repository.wait_for_log(f"the full repository {name}")
        return qmgr

    def definition(self, qmgr, kind):
        address = f"CONNAME('127.0.0.1({qmgr.port})')"
        return (
            f"DEFINE CHANNEL({self.name}.{qmgr.name}) CHLTYPE({kind}) CLUSTER({self.name}) {address} {QUICK}"
        )

    def tell(self, qmgr, script):
        """Runs commands, and waits until every running member has heard what follows from them."""
        qmgr.mqsc(script)
        self.settle(qmgr)

    def settle(self, qmgr):
        """A question goes behind a member's records, and its answer behind the repository's."""
        for member in [qmgr, *(each for each in self.members if each.pid)]:
            with mqi.connect(member.name) as conn, mqi.fails(mqi.MQRC_UNKNOWN_OBJECT_NAME):
                conn.open(f"NOBODY.{free_port()}", mqi.MQOO_OUTPUT)

    def arrived(self, queue, hosts, count):
        """What each host has, once they have that many between them."""
        found = {host.name: [] for host in hosts}

        def gather():
            for host in hosts:
                with mqi.connect(host.name) as conn:
                    found[host.name] += conn.drain(queue)
            return sum(map(len, found.values())) >= count

        wait_until(gather, f"{count} messages on {queue}")
        assert sum(map(len, found.values())) == count
        return found

    def shares(self, sender, queue, hosts, count):
        with mqi.connect(sender.name) as conn:
            for _ in range(count):
                conn.put(queue, "x", Persistence=1)
        return [len(messages) for messages in self.arrived(queue, hosts, count).values()]


@pytest.fixture
def cluster(home):
    """FR, and the members A and B with the queue Q, and S with nothing."""
    made = Cluster(home)
    made.add("FR")
    made.a, made.b = made.hosts = [made.add(name, script="DEFINE QLOCAL(Q) CLUSTER(C)") for name in "AB"]
    made.s = made.add("S")
    made.settle(made.a)
    made.settle(made.b)
    return made
