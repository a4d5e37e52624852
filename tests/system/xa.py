"""A transaction manager in this thread, through the static XA switch."""

import ctypes
import json
import struct
from contextlib import contextmanager

import mqi

SUCCESS = 0x04000000
VERBS = ["open", "close", "start", "end", "rollback", "prepare", "commit", "recover", "forget"]


def call(verb, subject, flags=0, rmid=1):
    """`subject` is the open string, or a gtrid."""
    switch = ctypes.c_char.in_dll(mqi.library("libmqmxa64_r.so"), "MQRMIXASwitch")
    address = ctypes.c_void_p.from_address(ctypes.addressof(switch) + 48 + 8 * VERBS.index(verb)).value
    function = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_int, ctypes.c_int64)(address)
    data = mqi.as_bytes(subject)
    if verb not in ("open", "close"):
        data = struct.pack("3q128s", 4660, len(data), 1, data + b"\x01")
    return function(data, rmid, flags)


@contextmanager
def opened(open_string="QM1"):
    """Gives the application's connection."""
    assert call("open", open_string) == 0
    try:
        with mqi.connect("QM1", options=0) as conn:
            yield conn
    finally:
        assert call("close", "") == 0


@contextmanager
def branch(gtrid, prepare=True):
    assert call("start", gtrid) == 0
    yield
    assert call("end", gtrid, SUCCESS) == 0
    assert not prepare or call("prepare", gtrid) == 0


def listed(qmgr, *flags):
    """What dspmqtrn lists, by gtrid."""
    output = qmgr.home.run("dspmqtrn", "-m", qmgr.name, "--json", *flags, check=False).stdout
    return {bytes.fromhex(each["gtrid"]).split(b"\0")[0].decode(): each for each in json.loads(output)}


def leave_in_doubt(gtrid, source, target, persistence=1):
    """A get and a put, of a transaction manager that then goes away."""
    with opened() as conn:
        conn.put(source, "old", Persistence=persistence)
        with branch(gtrid):
            conn.get(source, syncpoint=True)
            conn.put(target, "new", syncpoint=True, Persistence=persistence)
