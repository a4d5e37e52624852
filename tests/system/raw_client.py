"""The channel protocol by hand, for sending what the library never would."""

import socket
import struct

from harness import PATIENCE

import mqi

ID, STATUS, HEARTBEAT, SOCKET_ACTION = 0x01, 0x05, 0x09, 0x0C
CONNECT, OPEN, GET, PUT, COMMIT, SPI, CONTROL = 0x81, 0x83, 0x85, 0x86, 0x8A, 0x8C, 0xE1
CONFIRM, ERROR, FIRST, LAST = 0x01, 0x02, 0x10, 0x20
SEGMENT_ROOM = 32000


def segment(kind, body=b"", flags=FIRST | LAST, conversation=None):
    start, ids = (b"TSH ", b"") if conversation is None else (b"TSHM", struct.pack(">II", conversation, 0))
    length = struct.pack(">I", 28 + len(ids) + len(body))
    return start + length + ids + struct.pack("<BBBx8xiHxx", 2, kind, flags, 546, 819) + body


def call(kind, body=b"", handle=0, conversation=None):
    """The segments of one request."""
    payload = struct.pack("<12xi", handle) + body
    starts = range(0, len(payload), SEGMENT_ROOM)
    flags = {at: FIRST * (at == 0) | LAST * (at == starts[-1]) for at in starts}
    return [segment(kind, payload[at : at + SEGMENT_ROOM], flags[at], conversation) for at in starts]


def initial_data(channel, heartbeat=0, conversations=0):
    body = struct.pack("<4sBB6xIII20s", b"ID  ", 12, 0x26, 32748, 4 << 20, 0, channel.encode().ljust(20))
    return (body + struct.pack("<2xH48sI28xI", 819, b" " * 48, heartbeat, conversations)).ljust(208, b"\0")


def put_body(data, options=0):
    return (
        bytes(mqi.MQMD())[:324]
        + bytes(mqi.MQPMO(Options=options))[:128]
        + struct.pack("<i", len(data))
        + data
    )


def get_body(room, options=0):
    gmo = mqi.MQGMO(Options=options, WaitInterval=-1)
    return bytes(mqi.MQMD())[:324] + bytes(gmo)[:72] + struct.pack("<i", room)


class RawClient:
    def __init__(self, port, host="127.0.0.1"):
        self.socket = socket.create_connection((host, port), timeout=PATIENCE)
        self.port = self.socket.getsockname()[1]
        self.reader = self.socket.makefile("rb")
        self.conversation = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.reader.close()
        self.socket.close()

    def send(self, *segments):
        self.socket.sendall(b"".join(segments))

    def receive(self):
        """(type, flags, body), or None at the end of the connection."""
        if not (start := self.reader.read(8)):
            return None
        rest = self.reader.read(int.from_bytes(start[4:], "big") - 8)[8 * (start[:4] == b"TSHM") :]
        return rest[1], rest[2], rest[20:]

    def types_until_closed(self):
        return [kind for kind, *_ in iter(self.receive, None)]

    def reply(self):
        """(reason, handle)"""
        _, flags, body = self.receive()
        while not flags & LAST:
            flags = self.receive()[1]
        return struct.unpack_from("<8xii", body)

    def call(self, kind, body=b"", handle=0):
        self.send(*call(kind, body, handle, self.conversation))
        return self.reply()

    def negotiate(self, channel, **terms):
        self.send(segment(ID, initial_data(channel, **terms), FIRST | LAST | CONFIRM))
        assert self.receive()[:2] == (ID, 0)
        self.conversation = 1 if terms.get("conversations") else None
        return self

    def connect(self):
        assert self.call(CONNECT, b" " * 48 + b"raw".ljust(28) + bytes(44))[0] == 0
        return self

    def start_conversation(self, number):
        self.send(segment(SOCKET_ACTION, struct.pack("<5I", number, 0, 1, 0, 0)))
        self.conversation = number
        return self.receive()[0]

    def end_conversation(self, number):
        self.send(segment(SOCKET_ACTION, struct.pack("<5I", number, 0, 2, 0, 0)))

    def open(self, queue):
        reason, handle = self.call(
            OPEN, bytes(mqi.MQOD(ObjectName=queue))[:168] + struct.pack("<i", mqi.OPEN_FOR_ALL)
        )
        assert reason == 0
        return handle

    def put_later(self, handle, data, delay_ms, persistence):
        """With a delivery delay, as IBM's Java client asks for one."""
        structures = (
            bytes(mqi.MQMD(Persistence=persistence, Format=b"MQSTR   "))[:324] + bytes(mqi.MQPMO())[:128]
        )
        delay = struct.pack("<4s7i", b"SPPI", 3, 32 + len(data), 0, len(data), 0, 0, delay_ms)
        preamble = struct.pack("<3i4s2i", 2, 1, 1024, b"SPPU", 1, 12 + len(structures))
        assert self.call(SPI, preamble + structures + delay + data, handle)[0] == 0
