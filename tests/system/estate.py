"""Queue managers joined by message channels."""

from harness import wait_until

import mqi


class Channel:
    """A sender on `source` and a receiver on `target`. The transmission queue has the target's name."""

    def __init__(self, source, target, port=None, sender="", receiver="", xmitq="", start=True):
        self.source, self.target = source, target
        self.name = f"{source.name}.TO.{target.name}"
        self.port = port or target.listen()
        target.mqsc(f"DEFINE CHANNEL({self.name}) CHLTYPE(RCVR) {receiver}")
        admit(target, self.name)
        source.mqsc(
            f"DEFINE QLOCAL({target.name}) USAGE(XMITQ) {xmitq}\n"
            f"DEFINE CHANNEL({self.name}) CHLTYPE(SDR) CONNAME('127.0.0.1({self.port})') "
            f"XMITQ({target.name}) SHORTTMR(0) SHORTRTY(999999) {sender}"
        )
        if start:
            self.start()

    def status(self, name="STATUS", end=None):
        return (end or self.source).attribute(f"CHSTATUS({self.name})", name)

    def reaches(self, state, end=None):
        wait_until(lambda: self.status(end=end) == state, f"{self.name} to be {state}")

    def start(self):
        self.source.mqsc(f"START CHANNEL({self.name})")

    def stop(self):
        self.source.mqsc(f"STOP CHANNEL({self.name})")
        self.reaches("STOPPED")


def joined_pair(home, **how):
    """QM1 and QM2, with a running channel each way."""
    first, second = home.create("QM1"), home.create("QM2")
    Channel(first, second, **how)
    Channel(second, first, **how)
    return first, second


def admit(qmgr, channel):
    """Lets partners on this machine use a channel."""
    qmgr.mqsc(f"SET CHLAUTH('{channel}') TYPE(ADDRESSMAP) ADDRESS('127.*') USERSRC(CHANNEL) ACTION(REPLACE)")


def await_messages(qmgr, queue, count):
    """Gets that many messages, and checks that there are no more."""
    with mqi.connect(qmgr.name) as conn, conn.open(queue, mqi.MQOO_INPUT_SHARED) as handle:
        messages = [handle.get(wait_ms=60000, syncpoint=True) for _ in range(count)]
        assert handle.try_get() is None
    return messages
