"""MQCB and MQCTL for tests."""

import ctypes
from queue import SimpleQueue
from types import SimpleNamespace

from harness import PATIENCE

import mqi

CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_int32, *[ctypes.c_void_p] * 3, ctypes.POINTER(mqi.MQCBC))
_registered = []  # The library may call one until its connection ends.


def control(conn, operation):
    return mqi.call("MQCTL", conn.handle, operation, mqi.MQCTLO())


class Callback:
    """Registers a consumer of `queue`, or without one an event handler, and records its calls."""

    def __init__(self, conn, queue=None, action=None, gmo=None, **fields):
        self.conn, self.queue, self.action, self.calls = conn, queue, action, SimpleQueue()
        _registered.append(CALLBACK(self._called))
        kind = mqi.MQCBT_MESSAGE_CONSUMER if queue else mqi.MQCBT_EVENT_HANDLER
        self.cbd = mqi.MQCBD(
            CallbackType=kind, CallbackFunction=ctypes.cast(_registered[-1], ctypes.c_void_p), **fields
        )
        self.operate(mqi.MQOP_REGISTER, mqi.MQMD(), gmo or mqi.MQGMO(Version=4))

    def operate(self, operation, md=None, gmo=None):
        mqi.call(
            "MQCB", self.conn.handle, operation, self.cbd, self.queue.handle if self.queue else 0, md, gmo
        )

    def _called(self, _connection, _md, _gmo, buffer, context):
        cbc = context.contents
        text = ctypes.string_at(buffer, cbc.BufferLength).decode() if buffer else None
        call = SimpleNamespace(type=cbc.CallType, reason=cbc.Reason, length=cbc.DataLength, text=text)
        if self.action:
            self.action(call)
        self.calls.put(call)

    def next(self):
        return self.calls.get(timeout=PATIENCE)
