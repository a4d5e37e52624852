"""Five members in network namespaces carry persistent messages through kills. See scripts/soak-cluster."""

import os
import random
from collections import Counter
from contextlib import closing

import pytest
from clustering import QUICK, explain, rows, waiting
from harness import BIN, wait_until
from network import Network, can_make_networks

import mqi

MESSAGES = int(os.environ.get("TENACE_MESSAGES", 2000))
KILLS = int(os.environ.get("TENACE_KILLS", 5))
SEED = int(os.environ.get("TENACE_SEED", 1))
WEIGHTS = {"M1": 10, "M2": 20, "M3": 30, "M4": 40}
SENDER, REPOSITORIES = "M5", ("M1", "M2")


def script_for(name, network):
    def channel(member, kind):
        address = network.address(member)
        return f"DEFINE CHANNEL(TO.{member}) CHLTYPE({kind}) CLUSTER(C) CONNAME('{address}') {QUICK}"

    return f"""ALTER QMGR MAXUMSGS(999999) REPOS('{"C" if name in REPOSITORIES else " "}')
SET CHLAUTH('TO.*') TYPE(ADDRESSMAP) ADDRESS('192.0.2.*') USERSRC(CHANNEL)
DEFINE LISTENER(L) TRPTYPE(TCP) PORT(1414) CONTROL(QMGR)
START LISTENER(L)
{channel(name, "CLUSRCVR")} CLWLWGHT({WEIGHTS.get(name, 50)}) BATCHSZ(7)
{channel(REPOSITORIES[name == REPOSITORIES[0]], "CLUSSDR")}
{"DEFINE QLOCAL(PAY) CLUSTER(C) DEFPSIST(YES) MAXDEPTH(9999999)" if name in WEIGHTS else ""}"""


def send(numbers):
    """A tenth is bound. Returns where each was first sent."""
    with mqi.connect(SENDER) as conn:
        free, bound = (conn.open("PAY", mqi.MQOO_OUTPUT | how) for how in (mqi.MQOO_BIND_NOT_FIXED, 0))
        puts = ((n, (free if n % 10 else bound).put(str(n), syncpoint=True)) for n in numbers)
        return {number: put.options.ResolvedQMgrName for number, put in puts}


@pytest.mark.timeout(240 + MESSAGES // 100)
def test_each_message_arrives_once_and_the_shares_follow_the_weights(home):
    if not can_make_networks():
        pytest.skip("making network namespaces is not permitted here")
    with closing(Network([*WEIGHTS, SENDER])) as network:
        qmgrs = {name: home.create(name, start=False) for name in [*WEIGHTS, SENDER]}
        for name, qmgr in qmgrs.items():
            home.run(*network.enter(name), BIN / "strmqm", name)
            qmgr.mqsc(script_for(name, network))
        sender, chance, sent, under_way = qmgrs[SENDER], random.Random(SEED), {}, 0

        def all_are_chosen():
            return [share["percent"] for share in explain(sender, "PAY").get("shares", [])] == [
                10,
                20,
                30,
                40,
            ]

        for turn in range(KILLS):
            wait_until(all_are_chosen, "every channel to be sound")
            sent |= send(range(MESSAGES * turn // KILLS, MESSAGES * (turn + 1) // KILLS))
            with mqi.connect(SENDER) as conn:
                under_way += conn.depth("SYSTEM.CLUSTER.TRANSMIT.QUEUE") > 0
            victim = chance.choice(list(qmgrs))
            qmgrs[victim].kill()
            home.run(*network.enter(victim), BIN / "strmqm", victim)
        wait_until(lambda: waiting(sender) == 0, "the last message")
        assert {row["INDOUBT"] for row in rows(sender, "DISPLAY CHSTATUS(*) INDOUBT")} == {"NO"}

    arrived = {}
    for name in WEIGHTS:
        with mqi.connect(name) as conn:
            messages = conn.browse("PAY")
        assert {message.md.Persistence for message in messages} == {1}
        arrived[name] = [int(message.text) for message in messages]
        bound = [number for number in arrived[name] if number % 10 == 0]
        assert bound == [number for number, member in sent.items() if number % 10 == 0 and member == name]
    assert sorted(sum(arrived.values(), [])) == list(range(MESSAGES))

    free = {name: [number for number in numbers if number % 10] for name, numbers in arrived.items()}
    chosen = Counter(member for number, member in sent.items() if number % 10)
    for name, weight in WEIGHTS.items():
        assert 100 * chosen[name] / chosen.total() == pytest.approx(weight, abs=3)
    moved = sum(sent[number] != name for name, numbers in free.items() for number in numbers)
    shares = {name: round(100 * len(numbers) / chosen.total(), 1) for name, numbers in free.items()}
    print(
        f"{MESSAGES} messages, {KILLS} kills, {under_way} with messages under way; "
        f"{moved} moved; arrived, in %: {shares}"
    )
