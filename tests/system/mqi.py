"""The real MQI library, through ctypes. Every constant and structure is here: mqi.MQOO_OUTPUT, mqi.MQMD().

    with mqi.connect("QM1") as conn:                # or connect("QM1", channel="APP", port=1414)
        conn.put("Q", b"pay", Persistence=1)        # MQPUT1; other keywords are MQMD fields
        queue = conn.open("Q")                      # for input, output, browse and inquire
        queue.put(b"more", syncpoint=True)
        conn.commit()
        assert queue.get(wait_ms=5000).md.Persistence == 1
        assert [message.data for message in conn.drain("Q")] == [b"more"]
        with mqi.fails(mqi.MQRC_NO_MSG_AVAILABLE):
            queue.get()

A failed call raises MQError. A warning does not: it is the `reason` of what the call returns.
The library finds local queue managers through os.environ["TENACE_HOME"].
"""

import ctypes
import os
import struct
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from mqi_types import CONSTANTS, STRUCTURES

globals().update(CONSTANTS, **STRUCTURES)
mq = SimpleNamespace(**CONSTANTS, **STRUCTURES)

BUILD = Path(os.environ.get("TENACE_BUILD", Path(__file__).parents[2] / "build"))
REASON_NAMES = {value: name for name, value in CONSTANTS.items() if name.startswith(("MQRC_", "MQRCCF_"))}
OPEN_FOR_ALL = mq.MQOO_INPUT_AS_Q_DEF | mq.MQOO_OUTPUT | mq.MQOO_BROWSE | mq.MQOO_INQUIRE
FIRST_BUFFER_BYTES = 32768
PROPERTY_TYPES = {
    str: mq.MQTYPE_STRING,
    bytes: mq.MQTYPE_BYTE_STRING,
    bool: mq.MQTYPE_BOOLEAN,
    int: mq.MQTYPE_INT64,
    float: mq.MQTYPE_FLOAT64,
    type(None): mq.MQTYPE_NULL,
}
NUMBER_FORMS = {
    mq.MQTYPE_BOOLEAN: "i",
    mq.MQTYPE_INT8: "b",
    mq.MQTYPE_INT16: "h",
    mq.MQTYPE_INT32: "i",
    mq.MQTYPE_INT64: "q",
    mq.MQTYPE_FLOAT32: "f",
    mq.MQTYPE_FLOAT64: "d",
}


class MQError(Exception):
    def __init__(self, verb, reason):
        super().__init__(f"{verb} failed with {reason} ({REASON_NAMES.get(reason)})")
        self.verb, self.reason = verb, reason

    def __reduce__(self):
        return MQError, (self.verb, self.reason)


@contextmanager
def fails(*reasons):
    """The block must raise MQError with one of these reasons."""
    try:
        yield
    except MQError as error:
        assert error.reason in reasons, f"{error}; expected {reasons}"
    else:
        raise AssertionError(f"no call failed; expected {reasons}")


@cache
def library(name="libmqm_r.so"):
    return ctypes.CDLL(str(BUILD / "lib64" / name))


def raw(verb, *args):
    """Calls a verb and returns (completion, reason). Structures go by reference."""
    completion, reason = ctypes.c_int32(-1), ctypes.c_int32(-1)
    passed = (ctypes.byref(arg) if isinstance(arg, ctypes.Structure) else arg for arg in args)
    getattr(library(), verb)(*passed, ctypes.byref(completion), ctypes.byref(reason))
    return completion.value, reason.value


def call(verb, *args):
    """Raises if the call fails. Returns the reason of a warning, or 0."""
    completion, reason = raw(verb, *args)
    if completion not in (mq.MQCC_OK, mq.MQCC_WARNING):
        raise MQError(verb, reason)
    return reason


def as_bytes(data):
    return data.encode() if isinstance(data, str) else bytes(data)


def point(owner, field, data=b"", room=0):
    """Makes an MQCHARV (`owner` itself if `field` is None) point at `data`, or at `room` bytes for output."""
    data = as_bytes(data)
    buffer = ctypes.create_string_buffer(data, max(len(data), room) + 1)
    vars(owner).setdefault("buffers", []).append(buffer)
    target = getattr(owner, field) if field else owner
    target.set(VSPtr=ctypes.addressof(buffer), VSLength=len(data), VSBufSize=room)
    return owner


def charv(text):
    return point(mq.MQCHARV(), None, text)


def text_of(field):
    return ctypes.string_at(field.VSPtr, min(field.VSLength, field.VSBufSize or field.VSLength)).decode()


@dataclass
class Message:
    """What a put or a get returned."""

    data: bytes
    md: object
    options: object  # The MQPMO or MQGMO.
    reason: int  # Of a warning, or 0.
    length: int  # Of the whole message, even if `data` was cut.

    @property
    def text(self):
        return self.data.decode()


def object_descriptor(name, qmgr="", od=None):
    return od or mq.MQOD(Version=4, ObjectName=name, ObjectQMgrName=qmgr)


def put_with(verb, leading, data, md=None, pmo=None, options=0, syncpoint=False, properties=None, **fields):
    data = as_bytes(data)
    md = (md or mq.MQMD(Version=2)).set(**fields)
    pmo = pmo or mq.MQPMO(Version=3)
    pmo.Options |= options | (mq.MQPMO_SYNCPOINT if syncpoint else 0)
    if isinstance(properties, dict):
        given, properties = properties, MessageHandle(leading[0])
        for name, value in given.items():
            properties[name] = value
    if properties:
        pmo.NewMsgHandle = properties.handle.value
    return Message(data, md, pmo, call(verb, *leading, md, pmo, len(data), data), len(data))


class Queue:
    """An object handle. `name` is the dynamic queue's if a model was opened."""

    def __init__(self, conn, handle, od=None):
        self.conn, self.handle, self.od = conn, handle, od
        self.name = od.ObjectName if od else ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(MQError):
            self.close()

    def close(self, options=0):
        handle = ctypes.c_int32(self.handle)
        reason = call("MQCLOSE", self.conn.handle, ctypes.byref(handle), options)
        self.handle = handle.value
        return reason

    def put(self, data=b"", **how):
        """Takes md, pmo, options (MQPMO_*), syncpoint, properties (a dict will do) and MQMD fields."""
        return put_with("MQPUT", (self.conn.handle, self.handle), data, **how)

    def get(
        self,
        *,
        options=0,
        syncpoint=False,
        wait_ms=None,
        buffer=None,
        md=None,
        gmo=None,
        properties=None,
        **fields,
    ):
        """Other keywords are MQMD fields to match. Without `buffer`, the buffer grows to fit the message."""
        md = (md or mq.MQMD(Version=2)).set(**fields)
        gmo = gmo or mq.MQGMO(Version=4)
        gmo.Options |= options | (mq.MQGMO_SYNCPOINT if syncpoint else 0)
        if properties:
            gmo.MsgHandle = properties.handle.value
        if wait_ms is not None:
            gmo.set(Options=gmo.Options | mq.MQGMO_WAIT, WaitInterval=wait_ms)
        room, asked, length = FIRST_BUFFER_BYTES if buffer is None else buffer, bytes(md), ctypes.c_int32()
        while True:
            area = ctypes.create_string_buffer(room)
            reason = call("MQGET", self.conn.handle, self.handle, md, gmo, room, area, ctypes.byref(length))
            if reason != mq.MQRC_TRUNCATED_MSG_FAILED or buffer is not None:
                return Message(ctypes.string_at(area, min(room, length.value)), md, gmo, reason, length.value)
            room = max(length.value, room + 1)
            ctypes.memmove(ctypes.addressof(md), asked, len(asked))

    def try_get(self, **how):
        """None if there is no message."""
        try:
            return self.get(**how)
        except MQError as error:
            if error.reason != mq.MQRC_NO_MSG_AVAILABLE:
                raise
            return None

    def drain(self, **how):
        return list(iter(lambda: self.try_get(**how), None))

    def browse(self, options=0):
        first = self.try_get(options=options | mq.MQGMO_BROWSE_FIRST)
        return [first, *self.drain(options=options | mq.MQGMO_BROWSE_NEXT)] if first else []

    def inquire(self, selector):
        """One attribute, as an int or a str."""
        number, text = ctypes.c_int32(), ctypes.create_string_buffer(16384)
        selectors = (ctypes.c_int32 * 1)(selector)
        call("MQINQ", self.conn.handle, self.handle, 1, selectors, 1, ctypes.byref(number), len(text), text)
        return number.value if selector <= mq.MQIA_LAST else text.value.decode().rstrip(" ")

    def set(self, selector, value, width=64):
        numbers = [value] if isinstance(value, int) else []
        text = b"" if numbers else as_bytes(value).ljust(width)
        arrays = (1, (ctypes.c_int32 * 1)(selector), len(numbers), (ctypes.c_int32 * 1)(*numbers))
        call("MQSET", self.conn.handle, self.handle, *arrays, len(text), text)

    def depth(self):
        return self.inquire(mq.MQIA_CURRENT_Q_DEPTH)


class MessageHandle:
    """An MQHMSG, which reads and writes like a dict. Pass it as `properties` to a put or a get."""

    def __init__(self, connection_handle, options=0):
        self.connection, self.handle = connection_handle, ctypes.c_int64()
        call("MQCRTMH", self.connection, mq.MQCMHO(Options=options), ctypes.byref(self.handle))

    def call(self, verb, *args):
        return call(verb, self.connection, self.handle, *args)

    def set(self, name, value, kind=None, options=0, pd=None):
        kind = kind or PROPERTY_TYPES[type(value)]
        data = struct.pack(NUMBER_FORMS[kind], value) if kind in NUMBER_FORMS else as_bytes(value or b"")
        self.call("MQSETMP", mq.MQSMPO(Options=options), charv(name), pd or mq.MQPD(), kind, len(data), data)

    def inquire(self, name, options=0, kind=0, room=65536):
        """Returns (name, value, MQTYPE_*)."""
        impo = point(mq.MQIMPO(Options=options), "ReturnedName", room=4096)
        kind, area, length = ctypes.c_int32(kind), ctypes.create_string_buffer(room), ctypes.c_int32()
        self.call(
            "MQINQMP", impo, charv(name), mq.MQPD(), ctypes.byref(kind), room, area, ctypes.byref(length)
        )
        data, kind = area.raw[: length.value], kind.value
        if kind in NUMBER_FORMS:
            (data,) = struct.unpack(NUMBER_FORMS[kind], data)
        value = data.decode() if kind == mq.MQTYPE_STRING else None if kind == mq.MQTYPE_NULL else data
        return text_of(impo.ReturnedName), bool(value) if kind == mq.MQTYPE_BOOLEAN else value, kind

    def items(self, pattern="%"):
        found = []
        with fails(mq.MQRC_PROPERTY_NOT_AVAILABLE):
            while True:
                found.append(self.inquire(pattern, mq.MQIMPO_INQ_NEXT if found else 0)[:2])
        return found

    __setitem__ = set

    def __getitem__(self, name):
        return self.inquire(name)[1]


class Subscription(Queue):
    """An MQSUB. `queue` is where its publications arrive, and `sd` the MQSD that came back."""

    def __init__(self, conn, handle, queue, sd):
        super().__init__(conn, handle)
        self.queue, self.sd = queue, sd

    def request(self):
        """MQSUBRQ. Returns the number of publications."""
        sro = mq.MQSRO()
        call("MQSUBRQ", self.conn.handle, self.handle, mq.MQSR_ACTION_PUBLICATION, sro)
        return sro.NumPubs


class Connection:
    """Leaving a `with` block disconnects, which commits."""

    def __init__(self, handle, cno=None):
        self.handle, self.cno = handle, cno

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(MQError):
            self.disconnect()

    def disconnect(self):
        handle = ctypes.c_int32(self.handle)
        try:
            return call("MQDISC", ctypes.byref(handle))
        finally:
            self.handle = handle.value

    def commit(self):
        return call("MQCMIT", self.handle)

    def backout(self):
        return call("MQBACK", self.handle)

    def open(self, name="", options=OPEN_FOR_ALL, *, qmgr="", od=None, selector=None, **fields):
        """Other keywords are MQOD fields."""
        od, handle = object_descriptor(name, qmgr, od).set(**fields), ctypes.c_int32()
        if selector is not None:
            point(od, "SelectionString", selector)
        call("MQOPEN", self.handle, od, options, ctypes.byref(handle))
        return Queue(self, handle.value, od)

    def message_handle(self):
        return MessageHandle(self.handle)

    def open_topic(self, topic_string="", name="", options=mq.MQOO_OUTPUT):
        od = point(
            mq.MQOD(Version=4, ObjectType=mq.MQOT_TOPIC, ObjectName=name), "ObjectString", topic_string
        )
        return self.open(options=options, od=point(od, "ResObjectString", room=10240))

    def subscribe(
        self,
        topic_string="",
        options=mq.MQSO_CREATE,
        *,
        name="",
        queue=None,
        selector="",
        user_data="",
        **fields,
    ):
        """Managed unless `queue` is given. Other keywords are MQSD fields."""
        sd = mq.MQSD(Options=options | (0 if queue else mq.MQSO_MANAGED), **fields)
        point(point(sd, "ObjectString", topic_string), "SubName", name)
        for field, text in (
            ("SelectionString", selector),
            ("SubUserData", user_data),
            ("ResObjectString", ""),
        ):
            point(sd, field, text, room=10240)
        destination, handle = ctypes.c_int32(queue.handle if queue else 0), ctypes.c_int32()
        call("MQSUB", self.handle, sd, ctypes.byref(destination), ctypes.byref(handle))
        return Subscription(self, handle.value, queue or Queue(self, destination.value), sd)

    def put(self, name, data=b"", *, qmgr="", od=None, **how):
        """MQPUT1. Takes what Queue.put takes."""
        return put_with("MQPUT1", (self.handle, object_descriptor(name, qmgr, od)), data, **how)

    def publish(self, topic_string, data=b"", *, name="", **how):
        """MQPUT1 to a topic, perhaps below the topic object `name`."""
        od = mq.MQOD(Version=4, ObjectType=mq.MQOT_TOPIC, ObjectName=name)
        return self.put("", data, od=point(od, "ObjectString", topic_string), **how)

    def get(self, name, **how):
        with self.open(name, mq.MQOO_INPUT_AS_Q_DEF) as queue:
            return queue.get(**how)

    def drain(self, name, **how):
        with self.open(name, mq.MQOO_INPUT_AS_Q_DEF) as queue:
            return queue.drain(**how)

    def browse(self, name, options=0):
        with self.open(name, mq.MQOO_BROWSE) as queue:
            return queue.browse(options)

    def depth(self, name):
        with self.open(name, mq.MQOO_INQUIRE) as queue:
            return queue.depth()


def connect(qmgr="", *, channel=None, port=None, host="127.0.0.1", user=None, password="", **more):
    """MQCONNX: locally, or as a client if `channel` is given. Any thread may use the connection.

    `options` replaces the MQCNO's, `cno` supplies the whole MQCNO, `token` stands for a user and password,
    and other keywords are MQCD fields.
    """
    cno = more.pop("cno", None) or mq.MQCNO(Version=7, Options=mq.MQCNO_HANDLE_SHARE_BLOCK)
    cno.Options = more.pop("options", cno.Options)
    if (token := more.pop("token", None)) is not None:
        secret = ctypes.create_string_buffer(as_bytes(token))
        csp = mq.MQCSP(Version=3, AuthenticationType=mq.MQCSP_AUTH_ID_TOKEN)
        csp.set(TokenPtr=ctypes.addressof(secret), TokenLength=len(secret) - 1)
        cno.SecurityParmsPtr = ctypes.addressof(csp)
    if channel is not None:
        cd = mq.MQCD(Version=11, ChannelType=mq.MQCHT_CLNTCONN, TransportType=mq.MQXPT_TCP)
        cd.set(ChannelName=channel, ConnectionName=f"{host}({port})", MaxMsgLength=100 << 20).set(**more)
        cno.set(Options=cno.Options | mq.MQCNO_CLIENT_BINDING, ClientConnPtr=ctypes.addressof(cd))
    if user is not None:
        name, secret = (ctypes.create_string_buffer(as_bytes(text)) for text in (user, password))
        csp = mq.MQCSP(AuthenticationType=mq.MQCSP_AUTH_USER_ID_AND_PWD)
        csp.set(CSPUserIdPtr=ctypes.addressof(name), CSPUserIdLength=len(name) - 1)
        csp.set(CSPPasswordPtr=ctypes.addressof(secret), CSPPasswordLength=len(secret) - 1)
        cno.SecurityParmsPtr = ctypes.addressof(csp)
    handle = ctypes.c_int32()
    call("MQCONNX", as_bytes(qmgr).ljust(48), cno, ctypes.byref(handle))
    return Connection(handle.value, cno)
