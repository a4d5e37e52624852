"""Large messages take turns at the door, and several batches of the log are under way at once."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

from harness import wait_until

import mqi

SIZE = 3 << 20


def body(label):
    return f"{label};".encode() * (SIZE // (len(label) + 1))


def test_large_puts_keep_their_order_and_survive_a_kill_in_the_middle(own_site):
    name = own_site.define("DEFPSIST(YES)")
    acknowledged = {sender: 0 for sender in "abcdef"}

    def send(sender, queue):
        with contextlib.suppress(mqi.MQError):
            while True:
                queue.put(body(f"{sender}{acknowledged[sender]}"))
                acknowledged[sender] += 1

    with ThreadPoolExecutor(len(acknowledged)) as pool:
        for sender in acknowledged:
            pool.submit(send, sender, own_site.connect().open(name))
        try:
            wait_until(lambda: min(acknowledged.values()) >= 2)
        finally:
            own_site.qmgr.kill()
    own_site.qmgr.start()
    queue, found = own_site.connect().open(name), dict.fromkeys(acknowledged, 0)
    while message := queue.try_get(buffer=SIZE):
        sender = chr(message.data[0])
        assert message.data == body(f"{sender}{found[sender]}")
        found[sender] += 1
    assert all(found[sender] - count in (0, 1) for sender, count in acknowledged.items())


def test_connections_that_are_stopped_in_line_give_their_turns_back(own_site):
    name = own_site.define("DEFPSIST(YES)")
    reader = own_site.connect().open(name)

    def send(queue):
        with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
            while True:
                queue.put(body("stopped"))

    senders = [own_site.connect() for _ in range(6)]
    with ThreadPoolExecutor(len(senders)) as pool:
        sending = [pool.submit(send, conn.open(name)) for conn in senders]
        wait_until(lambda: reader.depth() >= len(senders))
        own_site.qmgr.mqsc(
            "\n".join(f"STOP CONN({bytes(conn.cno.ConnectionId)[-8:].hex().upper()})" for conn in senders)
        )
        for each in sending:
            each.result()
    last = own_site.connect().open(own_site.define("DEFPSIST(YES)"))
    for _ in range(3):
        last.put(body("last"))
    assert last.depth() == 3
