"""One put to several queues."""

import ctypes

import pytest

import mqi


class Records:
    """An MQOD for a list, with its response records."""

    def __init__(self, *names):
        self.objects = (mqi.MQOR * len(names))(*(mqi.MQOR(ObjectName=name) for name in names))
        self.responses = (mqi.MQRR * len(names))()
        self.answered = {"RecsPresent": len(names), "ResponseRecPtr": ctypes.addressof(self.responses)}
        self.od = mqi.MQOD(Version=2, ObjectRecPtr=ctypes.addressof(self.objects), **self.answered)

    def reasons(self):
        return [response.Reason for response in self.responses]


def counts(structure):
    return structure.KnownDestCount, structure.UnknownDestCount, structure.InvalidDestCount


@pytest.fixture
def lists(own_site):
    own_site.qmgr.mqsc(
        "DEFINE QLOCAL(KEPT) DEFPSIST(YES)\nDEFINE QLOCAL(BRIEF) MAXDEPTH(1)\n"
        "DEFINE QLOCAL(QM2) USAGE(XMITQ)\nDEFINE QREMOTE(FAR) RNAME(Q) RQMNAME(QM2)"
    )
    return own_site.connect()


def test_each_queue_gets_its_own_message_with_its_own_default_persistence(lists):
    records = Records("KEPT", "BRIEF", "FAR")
    with lists.open(od=records.od, options=mqi.MQOO_OUTPUT) as everyone:
        assert counts(records.od) == (2, 1, 0)
        everyone.put("undone", syncpoint=True)
        lists.backout()
        ids = ctypes.create_string_buffer(b"".join(bytes(24) + key.ljust(24) for key in (b"a", b"b")))
        fields = mqi.MQPMRF_MSG_ID | mqi.MQPMRF_CORREL_ID
        pmo = mqi.MQPMO(Version=2, RecsPresent=2, PutMsgRecFields=fields, PutMsgRecPtr=ctypes.addressof(ids))
        assert everyone.put("news", pmo=pmo).reason == 0 and counts(pmo) == (2, 1, 0)
    (kept,), (brief,) = lists.drain("KEPT"), lists.drain("BRIEF")
    assert (kept.text, kept.md.Persistence, brief.md.Persistence, lists.depth("QM2")) == ("news", 1, 0, 1)
    assert kept.md.MsgId + kept.md.CorrelId + brief.md.MsgId + brief.md.CorrelId == ids.raw[:96]
    assert lists.open("KEPT", mqi.MQOO_INQUIRE).inquire(mqi.MQIA_OPEN_OUTPUT_COUNT) == 0


def test_outcomes_that_differ_are_told_queue_by_queue(lists):
    records = Records("KEPT", "NONE", "BRIEF")
    everyone = lists.open(od=records.od, options=mqi.MQOO_OUTPUT)
    assert records.reasons() == [0, 2085, 0] and counts(records.od) == (2, 0, 1)
    for expected in ([0, 2137, 0], [0, 2137, 2053]):
        assert everyone.put(pmo=mqi.MQPMO(Version=2, **records.answered)).reason == mqi.MQRC_MULTIPLE_REASONS
        assert records.reasons() == expected
    assert lists.put("", od=records.od).reason == 2136 and records.reasons() == [0, 2085, 2053]
    assert lists.depth("KEPT") == 3
    for names, options, reason in (
        (("NONE", "NOR"), mqi.MQOO_OUTPUT, 2085),
        (("KEPT",), mqi.MQOO_INPUT_SHARED, 2046),
    ):
        refused = Records(*names)
        with mqi.fails(reason):
            lists.open(od=refused.od, options=options)
    failing = Records("NONE", "BRIEF")
    with mqi.fails(mqi.MQRC_MULTIPLE_REASONS):
        lists.put("", od=failing.od)
