"""Whatever headers a program makes up, on any route, the queue manager lives and starts again."""

import os
import random
import struct
from contextlib import suppress

from estate import await_messages, joined_pair

import mqi
from headers import dead_letter_header, rfh2, transmission_header

FOLDERS = [
    "<usr><colour>red</colour></usr>",
    "<mcd><Msd>jms_text</Msd></mcd>",
    "<mqps><Top>odd</Top><Ret>1</Ret><Pub>3</Pub></mqps>",
    "<psc><Command>Publish</Command></psc>",
    "<usr><n dt='i4'>x</n>",
    "",
]
HEADERS = {
    "MQHRF2": lambda rng, **link: rfh2(*rng.sample(FOLDERS, rng.randrange(3)), **link),
    "MQDEAD": lambda _, **link: dead_letter_header("NEAR", **link),
    "MQXMIT": lambda rng, **link: transmission_header(rng.choice(["FAR", "NONE"]), "QM2", **link),
    "MQHMDE": lambda rng, **link: bytes(mqi.MQMDE(MsgFlags=rng.choice(FLAGS), **link)),
    "MQHRF": lambda _, **link: bytes(mqi.MQRFH(**link)),
    "MQHWIH": lambda _, **link: bytes(mqi.MQWIH(**link)),
}
FLAGS = [
    0,
    0,
    0,
    mqi.MQMF_SEGMENTATION_ALLOWED,
    mqi.MQMF_SEGMENT,
    mqi.MQMF_LAST_SEGMENT,
    mqi.MQMF_MSG_IN_GROUP,
]
REPORTS = [
    mqi.MQRO_COA_WITH_DATA,
    mqi.MQRO_COD_WITH_FULL_DATA,
    mqi.MQRO_EXCEPTION_WITH_DATA,
    mqi.MQRO_EXPIRATION_WITH_DATA,
    mqi.MQRO_DISCARD_MSG,
]
GET_OPTIONS = [
    mqi.MQGMO_CONVERT,
    mqi.MQGMO_COMPLETE_MSG,
    mqi.MQGMO_LOGICAL_ORDER,
    mqi.MQGMO_ACCEPT_TRUNCATED_MSG,
    mqi.MQGMO_NO_PROPERTIES,
    mqi.MQGMO_PROPERTIES_FORCE_MQRFH2,
    mqi.MQGMO_BROWSE_FIRST,
]
CCSIDS = [1208, 1208, 1208, 819, 500, 1200, 930, 0, mqi.MQCCSI_INHERIT, 4242]
STYLES = ["MSGPROP", "RFH2", "COMPAT", "NONE"]


def some(rng, options):
    return sum(option for option in options if rng.random() < 0.25)


def odd_message(rng):
    data = rng.choice([b"", b"pay", rng.randbytes(40), b"x" * 3000])
    name = rng.choice(["MQSTR", "", "MQADMIN", "MQTRIG", "MQCICS", "MQIMSVS", "MQHEPCF", "MQHRF2"])
    for header in rng.choices(list(HEADERS), k=rng.randrange(4)):
        data = HEADERS[header](rng, Format=name, CodedCharSetId=rng.choice(CCSIDS), Encoding=546) + data
        name = header
    if data and rng.random() < 0.3:
        at = rng.randrange(min(len(data), 200)) & ~3
        data = data[:at] + rng.choice(
            [b"", struct.pack("i", rng.choice([-1, 0, 5, 1 << 30])) + data[at + 4 :]]
        )
    return data, {
        "Format": name,
        "CodedCharSetId": rng.choice(CCSIDS),
        "Encoding": rng.choice([546] * 7 + [273]),
        "MsgType": rng.choice([mqi.MQMT_DATAGRAM] * 3 + [mqi.MQMT_REPORT]),
        "MsgFlags": rng.choice(FLAGS),
        "GroupId": rng.choice([b"", b"g"]),
        "Offset": rng.choice([0, 0, 3, 999_999_999]),
        "OriginalLength": rng.choice([-1, 0, 3000]),
        "Report": some(rng, REPORTS),
        "ReplyToQ": rng.choice(["NEAR", "SMALL", "AWAY", "NEWS", "NONE"]),
        "Expiry": rng.choice([-1, -1, 1]),
        "Persistence": int(rng.random() < 0.1),
        "properties": rng.choice([None, None, {"colour": "blue"}]),
    }


def test_no_message_ends_a_queue_manager_or_a_channel(home):
    rng = random.Random(int(os.environ.get("TENACE_SEED", "1")))
    near, far = joined_pair(home)
    far.mqsc(
        "DEFINE QLOCAL(FAR) MAXMSGL(1000)\nDEFINE QLOCAL(END)\nDEFINE QLOCAL(DLQ)\nALTER QMGR DEADQ(DLQ)"
    )
    near.mqsc(
        "DEFINE QLOCAL(DLQ)\nALTER QMGR DEADQ(DLQ)\nDEFINE QLOCAL(COPY)\nDEFINE QLOCAL(NEAR) STREAMQ(COPY)\n"
        "DEFINE QLOCAL(SMALL) MAXMSGL(600)\nDEFINE QREMOTE(AWAY) RNAME(FAR) RQMNAME(QM2)\n"
        "DEFINE TOPIC(ODD) TOPICSTR('odd')\nDEFINE QALIAS(NEWS) TARGTYPE(TOPIC) TARGET(ODD)\n"
        "DEFINE QLOCAL(SUBS)\nDEFINE SUB(CHOOSY) TOPICSTR('odd') DEST(AWAY) SELECTOR('colour IS NOT NULL')\n"
        + "\n".join(f"DEFINE SUB({style}) TOPICSTR('odd') DEST(SUBS) PSPROP({style})" for style in STYLES)
    )
    pids, accepted = (near.pid, far.pid), 0
    with mqi.connect("QM1") as conn:
        readers = [conn.open(name) for name in ("NEAR", "SMALL", "SUBS", "COPY", "DLQ")]
        readers.append(conn.open("NEAR", selector="colour = 'red'"))
        for _ in range(1500):
            data, fields = odd_message(rng)
            with suppress(mqi.MQError):
                conn.put(rng.choice(["NEAR", "SMALL", "AWAY", "NEWS", "QM2"]), data, **fields)
                accepted += 1
            with suppress(mqi.MQError):
                md = mqi.MQMD(Version=rng.choice([1, 2]), CodedCharSetId=rng.choice(CCSIDS))
                rng.choice(readers).get(options=some(rng, GET_OPTIONS), md=md, buffer=rng.choice([50, 9000]))
        conn.put("END", "last", qmgr="QM2", Persistence=1)
    assert await_messages(far, "END", 1)[0].text == "last"
    assert (near.pid, far.pid) == pids
    assert accepted > 500
    for qmgr in (near, far):
        assert qmgr.restart(kill=True).depth("DLQ") > 0
