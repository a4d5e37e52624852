"""A group in network namespaces, under C and JMS clients and channels. scripts/soak-group runs it long."""

import json
import os
import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import closing

import pytest
from certificates import Authority
from harness import PATIENCE, ROOT, wait_until
from network import Network, can_make_networks
from test_java import QUICK_JVM, class_path

ROUNDS = int(os.environ.get("TENACE_ROUNDS", 1))
FAULTS = int(os.environ.get("TENACE_FAULTS", 9))
SEED = int(os.environ.get("TENACE_SEED", 1))
CHECKER = ROOT / "build" / "checker"
DEEP = "MAXDEPTH(9999999)"
OPEN = (
    "ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' ')\nDEFINE LISTENER(L) TRPTYPE(TCP) PORT(1414) CONTROL(QMGR)\n"
)


def check(home, history):
    assert CHECKER.exists(), "run scripts/build-checker first"
    return home.run(str(CHECKER), input=history, check=False, timeout=900)


@pytest.mark.parametrize(
    ("gets", "accepted"),
    [
        ("ok 1 2;ok 5", True),
        ("ok 1 2 3 4 5", True),
        ("unknown 1 2;ok 1 2 5", True),
        ("unknown 1 2;ok 5", True),
        pytest.param("ok 1 2", False, id="lost"),
        pytest.param("ok 1 2;ok 2 5", False, id="doubled"),
        pytest.param("ok 2 1 5", False, id="reordered"),
        pytest.param("ok 1 2 3 5", False, id="torn"),
        pytest.param("ok 1 2 5 6", False, id="backed out"),
    ],
)
def test_the_checker_tells_good_histories_from_bad(home, gets, accepted):
    units = [f"put {put}" for put in ("ok 1 2", "unknown 3 4", "ok 5")] + [
        f"get {get}" for get in gets.split(";")
    ]
    history = "".join(
        "Q {} {} {begin} {end} {}\n".format(*unit.split(" ", 2), begin=10 * at, end=10 * at + 5)
        for at, unit in enumerate(units)
    )
    assert check(home, history).stdout.split()[-1] == ("Ok" if accepted else "Illegal")


class Faults:
    """Each strikes the active instance, and undoes itself."""

    def __init__(self, group, network, chance):
        self.group, self.network, self.chance = group, network, chance

    def await_successor(self, active):
        self.group.active(among=self.others(active))
        time.sleep(self.chance.random() / 2)

    def others(self, active):
        return [member for member in self.group if member is not active]

    def kill(self, active):
        active.kill()
        self.await_successor(active)
        active.start()

    def kill_all(self, _):
        for member in self.group:
            os.kill(member.pid, signal.SIGKILL)
        for member in self.chance.sample(self.group.members, 3):
            wait_until(lambda member=member: not member.pid, "the kill")
            member.start()

    def lose_disk(self, active):
        active.lose_disk()
        self.await_successor(active)
        active.create().start()

    def hand_over(self, active):
        active.run("endmqm", "-s")
        active.start()

    def pause(self, active):
        os.kill(pid := active.pid, signal.SIGSTOP)
        self.await_successor(active)
        os.kill(pid, signal.SIGCONT)

    def pause_briefly(self, _):
        os.kill(pid := self.chance.choice(self.group.members).pid, signal.SIGSTOP)
        time.sleep(1.5 * self.chance.random())
        os.kill(pid, signal.SIGCONT)

    def partition(self, active):
        self.network.isolate(active.instance, list(self.group.addresses))
        self.await_successor(active)
        self.network.heal()

    def partition_one_way(self, active):
        self.network.cut(*((other.instance, active.instance) for other in self.others(active)))
        self.await_successor(active)
        self.network.heal()

    def cut_one_link(self, active):
        other = self.chance.choice(self.others(active))
        self.network.cut((active.instance, other.instance), (other.instance, active.instance))
        time.sleep(2.5 * self.chance.random())
        self.network.heal()

    ALL = (
        kill,
        pause,
        partition,
        hand_over,
        partition_one_way,
        lose_disk,
        kill_all,
        pause_briefly,
        cut_one_link,
    )


class Client:
    def __init__(self, home, command, env=None):
        self.output = home.path / f"history{len(list(home.path.glob('history*')))}"
        with self.output.open("w") as output:
            self.process = home.spawn(*command, env=env, cwd=home.path, stdin=subprocess.PIPE, stdout=output)

    def lines(self):
        assert self.process.poll() in (None, 0), f"{self.process.args} failed"
        return self.output.read_text().splitlines(keepends=True)

    def successes(self):
        return Counter(" ".join(line.split()[:2]) for line in self.lines() if " ok " in line)

    def finish(self):
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0


def start_estate(home, group, network):
    """The queue LOOP of the lone queue manager OUT leads through the group, and back to its queue BACK."""
    authority = Authority(home.path, "bank")
    for member in group:
        member.enter = network.enter(member.instance)
        member.settings = f"   KeyRepository={authority.issue(member.instance)}\n"
    connames = ",".join(f"{network.address(member.instance)}(1414)" for member in group)

    def channels(own, other, conname):
        return (
            f"{OPEN}START LISTENER(L)\nDEFINE QLOCAL({other}) USAGE(XMITQ) {DEEP}\n"
            f"DEFINE CHANNEL({other}.TO.{own}) CHLTYPE(RCVR)\n"
            f"DEFINE CHANNEL({own}.TO.{other}) CHLTYPE(SDR) XMITQ({other}) CONNAME('{conname}') "
            f"BATCHSZ(7) SHORTTMR(1) SHORTRTY(999999)\nSTART CHANNEL({own}.TO.{other})\n"
        )

    outside = home.create("OUT", start=False)
    outside.serve(under=network.enter(Network.ROUTER))
    group.start().active().mqsc(
        "".join(f"DEFINE QLOCAL({queue}) {DEEP}\n" for queue in ("C.TO.C", "C.TO.JMS", "JMS.TO.C"))
        + "DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\nDEFINE QREMOTE(TURN) RNAME(BACK) RQMNAME(OUT)\n"
        + channels("QM1", "OUT", network.address(Network.ROUTER))
    )
    outside.mqsc(
        f"DEFINE QLOCAL(BACK) {DEEP}\nDEFINE QREMOTE(LOOP) RNAME(TURN) RQMNAME(QM1)\n"
        + channels("OUT", "QM1", connames)
    )
    return outside, connames


def write_channel_table(home, group, network):
    connection = [{"host": network.address(member.instance), "port": 1414} for member in group]
    client = {"connection": connection, "queueManager": "QM1"}
    table = home.path / "table.json"
    table.write_text(
        json.dumps({"channel": [{"name": "APP", "type": "clientConnection", "clientConnection": client}]})
    )
    return table


@pytest.mark.timeout(240 + 30 * FAULTS)
@pytest.mark.parametrize("seed", range(SEED, SEED + ROUNDS))
def test_nothing_acknowledged_is_lost_doubled_or_reordered(home, new_group, seed):
    if not can_make_networks():
        pytest.skip("making network namespaces is not permitted here")
    with closing(Network(list("abc"))) as network:
        group = new_group(addresses={name: network.address(name) for name in "abc"})
        outside, connames = start_estate(home, group, network)
        program, router = (
            home.compile(ROOT / "tests/system/programs/history_client.c"),
            network.enter(Network.ROUTER),
        )

        def c_client(verb, qmgr, queue):
            env = {"MQSERVER": f"APP/TCP/{connames}"} if qmgr == "QM1" else None
            return Client(home, [*router, program, verb, qmgr, queue], env)

        putters = [c_client("put", *at) for at in (("QM1", "C.TO.C"), ("QM1", "C.TO.JMS"), ("OUT", "LOOP"))]
        getters = [c_client("get", *at) for at in (("QM1", "C.TO.C"), ("QM1", "JMS.TO.C"), ("OUT", "BACK"))]
        java = ["java", *QUICK_JVM, *class_path("javax"), "HistoryClient"]
        table = write_channel_table(home, group, network)
        jms = Client(home, [*router, *java, "QM1", connames, "JMS.TO.C", table, "C.TO.JMS"])
        clients = [*putters, *getters, jms]

        def successes():
            return sum((client.successes() for client in clients), Counter())

        def await_progress():
            before = successes()
            wait_until(lambda: len(successes() - before) == 8, "every client to carry on")

        chance = random.Random(seed)
        faults = Faults(group, network, chance)
        for turn in range(FAULTS):
            await_progress()
            Faults.ALL[turn % len(Faults.ALL)](faults, group.settled())
        await_progress()

        active = group.settled()
        for putter in putters:
            putter.finish()
        jms.process.stdin.write(b"\n")
        jms.process.stdin.flush()
        wait_until(lambda: "# JMS.TO.C ended\n" in jms.lines(), "the JMS putter to end")
        wait_until(lambda: outside.depth("QM1") == 0 and active.depth("OUT") == 0, "the channels to finish")
        for getter in (*getters, jms):
            getter.finish()

    history = [
        line.replace("BACK", "LOOP") for client in clients for line in client.lines() if line[0] != "#"
    ]
    verdict = check(home, "".join(history))
    print(
        f"{FAULTS} faults, {sum(' unknown ' in line for line in history)} unknown outcomes\n{verdict.stdout}"
    )
    assert verdict.returncode == 0 and verdict.stdout.count(": Ok") == 4
