"""A message keeps the persistence of its put over two hops, whatever DEFPSIST says on the way."""

import itertools

from estate import Channel, await_messages
from harness import wait_until

import mqi

NO_YES = ("NO", "YES")
REQUESTS = (mqi.MQPER_NOT_PERSISTENT, mqi.MQPER_PERSISTENT, mqi.MQPER_PERSISTENCE_AS_Q_DEF)
WAYS_IN = ("alias", "remote", "xmitq")


class ThreeHops:
    """A: alias, remote definition, transmission queue B. B: transmission queue C. C: the target."""

    def __init__(self, home):
        self.a, self.b, self.c = (home.create(name) for name in "ABC")
        self.first = Channel(self.a, self.b, start=False)
        self.second = Channel(self.b, self.c, start=False)
        self.a.mqsc("ALTER QMGR DEFXMITQ(B)")
        self.c.mqsc("\n".join(f"DEFINE QLOCAL(TARGET.{target}) DEFPSIST({target})" for target in NO_YES))
        for remote, target in itertools.product(NO_YES, repeat=2):
            name = f"{remote}.{target}"
            self.a.mqsc(
                f"DEFINE QREMOTE(R.{name}) RNAME(TARGET.{target}) RQMNAME(C) XMITQ(B) DEFPSIST({remote})\n"
                + "\n".join(
                    f"DEFINE QALIAS(A.{alias}.{name}) TARGET(R.{name}) DEFPSIST({alias})" for alias in NO_YES
                )
            )

    def put_every_combination(self):
        """Returns, for each target, the body and the persistence that the rule gives to each message."""
        expected = {target: {} for target in NO_YES}
        with mqi.connect("A") as conn:
            for xmitq in NO_YES:
                self.a.mqsc(f"ALTER QLOCAL(B) DEFPSIST({xmitq})")
                for alias, remote, target, request, way in itertools.product(
                    NO_YES, NO_YES, NO_YES, REQUESTS, WAYS_IN
                ):
                    queue, qmgr, first = {
                        "alias": (f"A.{alias}.{remote}.{target}", "", alias),
                        "remote": (f"R.{remote}.{target}", "", remote),
                        "xmitq": (f"TARGET.{target}", "C", xmitq),
                    }[way]
                    body = f"{way} {alias} {remote} {xmitq} {target} {request}"
                    conn.put(queue, body, qmgr=qmgr, Persistence=request, syncpoint=True)
                    expected[target][body] = int(first == "YES") if request == 2 else request
        return expected

    def holds(self, qmgr, queues, count):
        wait_until(lambda: sum(map(qmgr.depth, queues)) == count, f"{count} messages on {qmgr.name}")

    def check_arrival(self, expected):
        for target, wanted in expected.items():
            arrived = await_messages(self.c, f"TARGET.{target}", len(wanted))
            assert {message.text: message.md.Persistence for message in arrived} == wanted


def persistent_only(expected):
    return {
        target: {body: 1 for body, value in bodies.items() if value} for target, bodies in expected.items()
    }


def total(expected):
    return sum(map(len, expected.values()))


def test_every_combination_arrives_with_the_persistence_of_its_put(home):
    hops = ThreeHops(home)
    hops.first.start()
    hops.second.start()
    for middle in NO_YES:
        hops.b.mqsc(f"ALTER QLOCAL(C) DEFPSIST({middle})")
        hops.check_arrival(hops.put_every_combination())


def test_a_restart_of_each_holder_leaves_exactly_the_persistent_messages(home):
    hops = ThreeHops(home)
    hops.b.mqsc("ALTER QLOCAL(C) DEFPSIST(YES)")
    stages = [(hops.a, ["B"]), (hops.b, ["C"]), (hops.c, ["TARGET.NO", "TARGET.YES"])]
    channels = [hops.first, hops.second]
    for (hop, (holder, queues)), kill in itertools.product(enumerate(stages), (False, True)):
        expected = hops.put_every_combination()
        for channel in channels[:hop]:
            channel.start()
        hops.holds(holder, queues, total(expected))
        for channel in channels[:hop]:
            channel.stop()
        holder.restart(kill=kill)
        survivors = persistent_only(expected)
        assert sum(map(holder.depth, queues)) == total(survivors) == total(expected) // 2
        for channel in channels[hop:]:
            channel.start()
        hops.check_arrival(survivors)
        for channel in channels[hop:]:
            channel.stop()
