"""Every path of a put, every DEFPSIST along it and every MQMD value, through the real library."""

import itertools
import struct
from dataclasses import dataclass

import pytest

import mqi

NO, YES, AS_Q_DEF = 0, 1, 2
WORD = {NO: "NO", YES: "YES"}
XQH_BYTES, XQH_PERSISTENCE_OFFSET = 428, 148

XMITQ = "QLOCAL(#.X) USAGE(XMITQ)"


@dataclass
class Path:
    """The definitions in the order that a put meets them. '#' becomes a prefix of the case's own."""

    name: str
    definitions: list[str]
    queue: str
    qmgr: str = ""
    also: str = ""


PATHS = [
    Path("local", ["QLOCAL(#.L)"], "#.L"),
    Path("alias of local", ["QALIAS(#.A) TARGET(#.L)", "QLOCAL(#.L)"], "#.A"),
    Path(
        "alias of remote",
        ["QALIAS(#.A) TARGET(#.R)", "QREMOTE(#.R) RNAME(T) RQMNAME(FAR) XMITQ(#.X)", XMITQ],
        "#.A",
    ),
    Path("remote", ["QREMOTE(#.R) RNAME(T) RQMNAME(FAR) XMITQ(#.X)", XMITQ], "#.R"),
    Path(
        "remote by queue-manager alias",
        ["QREMOTE(#.R) RNAME(T) RQMNAME(#.M)", "QREMOTE(#.M) RQMNAME(FAR) XMITQ(#.X)", XMITQ],
        "#.R",
    ),
    Path("queue-manager alias", ["QREMOTE(#.M) RQMNAME(FAR) XMITQ(#.X)", XMITQ], "T", "#.M"),
    Path("alias of this queue manager", ["QREMOTE(#.M) RQMNAME(QM1)", "QLOCAL(#.L)"], "#.L", "#.M"),
    Path("transmission queue", [XMITQ], "T", "#.X"),
    Path("default transmission queue", [XMITQ], "T", "NOWHERE", also="ALTER QMGR DEFXMITQ(#.X)"),
    Path("model", ["QMODEL(#.MODEL) DEFTYPE(PERMDYN)"], "#.MODEL"),
]


class Case:
    def __init__(self, number, path, settings):
        def own(text):
            return text.replace("#", f"C{number}")

        self.title = f"{path.name} {[WORD[setting] for setting in settings]}"
        self.settings = settings
        self.queue, self.qmgr, self.also = own(path.queue), own(path.qmgr), own(path.also)
        self.dynamic_name = own("#.DYNAMIC")
        self.script = "".join(
            f"DEFINE {own(definition)} DEFPSIST({WORD[setting]})\n"
            for definition, setting in zip(path.definitions, settings, strict=True)
        )
        self.objects = [own(definition).split()[0] for definition in path.definitions]
        if path.name == "model":
            self.objects = [f"QLOCAL({self.dynamic_name})"]
        self.holder = self.objects[-1].removeprefix("QLOCAL(").removesuffix(")")
        self.remote = path.definitions[-1] == XMITQ
        self.expected = []

    def put_each_value(self, conn, handle, first_setting):
        for requested, verb in itertools.product((NO, YES, AS_Q_DEF), ("MQPUT", "MQPUT1")):
            text = f"{self.title}: {verb} with {requested}, message {len(self.expected)}"
            if verb == "MQPUT":
                sent = handle.put(text, Persistence=requested)
            else:
                sent = conn.put(handle.name, text, qmgr=self.qmgr, Persistence=requested)
            assert sent.md.Persistence == requested, text
            self.expected.append((text, first_setting if requested == AS_Q_DEF else requested))

    def inverted(self):
        pairs = zip(self.objects, self.settings, strict=True)
        return "".join(f"ALTER {name} DEFPSIST({WORD[1 - setting]})\n" for name, setting in pairs)

    def found(self, conn):
        result = []
        for message in conn.browse(self.holder):
            data = message.data
            if self.remote:
                assert struct.unpack_from("i", data, XQH_PERSISTENCE_OFFSET)[0] == message.md.Persistence
                data = data[XQH_BYTES:]
            result.append((data.decode(), message.md.Persistence))
        return result


def all_cases():
    combinations = [
        (path, settings)
        for path in PATHS
        for settings in itertools.product((NO, YES), repeat=len(path.definitions))
    ]
    return [Case(number, *combination) for number, combination in enumerate(combinations)]


def put_before_and_after_an_alter(qmgr, conn, cases):
    handles = [
        conn.open(case.queue, mqi.MQOO_OUTPUT, qmgr=case.qmgr, DynamicQName=case.dynamic_name)
        for case in cases
    ]
    for case, handle in zip(cases, handles, strict=True):
        case.put_each_value(conn, handle, case.settings[0])
    qmgr.mqsc("".join(case.inverted() for case in cases))
    for case, handle in zip(cases, handles, strict=True):
        case.put_each_value(conn, handle, 1 - case.settings[0])
        handle.close()


@pytest.mark.parametrize("kill", [False, True], ids=["clean stop", "SIGKILL"])
def test_the_first_definition_decides_and_a_restart_leaves_exactly_the_persistent(qmgr, kill):
    cases = all_cases()
    assert len(cases) == 40
    qmgr.mqsc("".join(case.script for case in cases))
    with mqi.connect("QM1") as conn:
        put_before_and_after_an_alter(qmgr, conn, [case for case in cases if not case.also])
        for case in (case for case in cases if case.also):
            qmgr.mqsc(case.also)
            put_before_and_after_an_alter(qmgr, conn, [case])
        for case in cases:
            assert case.found(conn) == case.expected

    qmgr.restart(kill=kill)
    with mqi.connect("QM1") as conn:
        for case in cases:
            assert case.found(conn) == [entry for entry in case.expected if entry[1] == YES]


@pytest.mark.parametrize("value", [-1, 3, 2**31 - 1])
def test_any_other_persistence_is_refused(qmgr, value):
    with mqi.connect("QM1") as conn:
        with mqi.fails(mqi.MQRC_PERSISTENCE_ERROR):
            conn.put("SYSTEM.DEFAULT.LOCAL.QUEUE", Persistence=value)
        assert conn.depth("SYSTEM.DEFAULT.LOCAL.QUEUE") == 0


def test_a_temporary_queue_takes_no_persistent_message_and_ends_with_the_run(qmgr):
    qmgr.mqsc("DEFINE QMODEL(M0) DEFTYPE(TEMPDYN)\nDEFINE QMODEL(M1) DEFTYPE(TEMPDYN) DEFPSIST(YES)")
    with mqi.connect("QM1") as conn:
        queues = {default: conn.open(f"M{default}") for default in (NO, YES)}
        for (default, queue), requested in itertools.product(queues.items(), (NO, YES, AS_Q_DEF)):
            if (default if requested == AS_Q_DEF else requested) == YES:
                with mqi.fails(mqi.MQRC_PERSISTENT_NOT_ALLOWED):
                    queue.put(Persistence=requested)
            else:
                queue.put(Persistence=requested)
        assert [queue.depth() for queue in queues.values()] == [2, 1]
        qmgr.restart(kill=True)
    with mqi.connect("QM1") as conn, mqi.fails(mqi.MQRC_UNKNOWN_OBJECT_NAME):
        conn.open(queues[NO].name)


def fill_high_queue(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(HIGH) NPMCLASS(HIGH)")
    with mqi.connect("QM1") as conn:
        for text, persistence in (("a", NO), ("b", YES), ("c", NO)):
            conn.put("HIGH", text, Persistence=persistence)


def on_high_queue():
    with mqi.connect("QM1") as conn:
        return [(message.text, message.md.Persistence) for message in conn.browse("HIGH")]


@pytest.mark.parametrize("mode", ["-w", "-i"])
def test_npmclass_high_survives_a_clean_stop_and_what_is_then_got_never_comes_back(qmgr, mode):
    fill_high_queue(qmgr)
    qmgr.stop(mode)
    qmgr.start()
    assert on_high_queue() == [("a", NO), ("b", YES), ("c", NO)]
    with mqi.connect("QM1") as conn:
        assert len(conn.drain("HIGH")) == 3
    qmgr.restart(kill=True)
    assert on_high_queue() == []


def test_npmclass_high_survives_many_clean_stops_but_no_crash(qmgr):
    fill_high_queue(qmgr)
    qmgr.restart().restart()
    assert len(on_high_queue()) == 3
    qmgr.restart(kill=True)
    assert on_high_queue() == [("b", YES)]
