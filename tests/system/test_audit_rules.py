"""Each rule of `tenace audit` has a case that triggers it, and a near miss that does not."""

import json
import re

import pytest
from auditing import Offline, keys, member, problems, receiver, sender
from harness import ROOT

import mqi


def route(remote="", xmitq="", sdr="", rcvr="", target="", far=""):
    """R on A leads to Q on B."""
    return {
        "A": f"DEFINE QREMOTE(R) RNAME(Q) RQMNAME(B) {remote}\n" + sender("B", "A.B", xmitq, sdr),
        "B": f"DEFINE QLOCAL(Q) {target}\n" + receiver("A.B", rcvr) + far,
    }


def alias(first, second):
    return f"DEFINE QLOCAL(Q) DEFPSIST({second})\nDEFINE QALIAS(X) TARGET(Q) DEFPSIST({first})\n"


def cluster(on_a, on_b):
    return {"A": member("A") + f"DEFINE QLOCAL(Q) {on_a}\n", "B": member("B") + f"DEFINE QLOCAL(Q) {on_b}\n"}


def backout(name, rest=""):
    return f"DEFINE QLOCAL(Q) BOTHRESH(3) BOQNAME('{name}')\n{rest}\n"


def dead_letters(rest):
    return "DEFINE CHANNEL(IN) CHLTYPE(RCVR)\nALTER QMGR DEADQ(DLQ)\n" + rest + "\n"


def streams(target, more=""):
    return f"DEFINE QLOCAL(Q) STREAMQ({target}) {more}\n"


YES = "DEFPSIST(YES)"
TO_ARCHIVE = (
    "DEFINE TOPIC(T) TOPICSTR('t')\nDEFINE QALIAS(C) TARGTYPE(TOPIC) TARGET(T)\n"
    "DEFINE SUB(S) TOPICOBJ(T) DEST(ARCHIVE)\nDEFINE QLOCAL(ARCHIVE) "
)
WAS_YES = f"DEFINE QLOCAL(Q) {YES}\n"
SUBSCRIBED = f"DEFINE QLOCAL(Q) {YES}\nDEFINE SUB(S) TOPICOBJ(T) TOPICSTR('#') DEST(Q)\n"
TOPIC_ALIAS = f"DEFINE TOPIC(T) TOPICSTR('t') {YES}\nDEFINE QALIAS(X) TARGTYPE(TOPIC) TARGET(T) "
SYSTEM_QUEUE = "ALTER QLOCAL(SYSTEM.DEAD.LETTER.QUEUE) NPMCLASS(HIGH)\n"
BIG = "MAXMSGL(8000000)"

# rule: [(queue manager.object, what triggers it, the near miss)]
CASES = {
    "no-before-yes": [
        ("A.X", alias("NO", "YES"), alias("NO", "NO")),
        ("A.R", route(xmitq=YES), route(YES, YES)),
        ("A.R", route(target=YES), route(YES, target=YES)),
        ("A.X", sender("B", "A.B", YES) + "DEFINE QREMOTE(X) RQMNAME(B)", sender("B", "A.B", YES)),
        ("A.X", TOPIC_ALIAS, TOPIC_ALIAS + YES),
        (
            "A.S",
            "DEFINE TOPIC(T) TOPICSTR('t')\n" + SUBSCRIBED,
            f"DEFINE TOPIC(T) TOPICSTR('t') {YES}\n" + SUBSCRIBED,
        ),
    ],
    "broken-stream": [
        ("A.Q", streams("GONE"), streams("GONE") + "DEFINE QLOCAL(GONE)"),
        ("A.Q", streams("X") + "DEFINE QALIAS(X) TARGET(Q)", streams("X") + "DEFINE QLOCAL(X)"),
    ],
    "copy-not-persistent": [
        ("A.Q", streams("C") + f"DEFINE QLOCAL(C) {YES}", streams("C", YES) + f"DEFINE QLOCAL(C) {YES}"),
        ("A.Q", streams("C") + TO_ARCHIVE + YES, streams("C") + TO_ARCHIVE),
    ],
    "stream-copy": [("A.Q", streams("C") + "DEFINE QLOCAL(C)", "DEFINE QLOCAL(Q) STRMQOS(MUSTDUP)")],
    "expiry-capped": [
        ("A.Q", "DEFINE QLOCAL(Q) CAPEXPRY(600)", "DEFINE QLOCAL(Q) CAPEXPRY(NOLIMIT)"),
        ("A.Q", "DEFINE QLOCAL(Q) CUSTOM('CAPEXPRY(600)')", "DEFINE QLOCAL(Q) CUSTOM('OTHER(600)')"),
        ("A.R", route(xmitq="CAPEXPRY(600)"), route()),
    ],
    "persistent-temporary-model": [
        ("A.M", f"DEFINE QMODEL(M) {YES}", f"DEFINE QMODEL(M) {YES} DEFTYPE(PERMDYN)"),
    ],
    "replace-resets-defpsist": [
        ("A.Q", WAS_YES + "DEFINE QLOCAL(Q) REPLACE", WAS_YES + f"DEFINE QLOCAL(Q) {YES} REPLACE"),
        (
            "A.Q",
            WAS_YES + "DEFINE QLOCAL(Q) REPLACE\n" * 2,
            WAS_YES + "DEFINE QLOCAL(Q) DEFPSIST(NO) REPLACE",
        ),
        ("A.Q", WAS_YES + "DEFINE QLOCAL(Q) MAXDEPTH(9) REPLACE", WAS_YES + "ALTER QLOCAL(Q) MAXDEPTH(9)"),
    ],
    "cluster-defpsist-differs": [
        ("B.Q", cluster(f"CLUSTER(C) {YES}", "CLUSTER(C)"), cluster(f"CLUSTER(C) {YES}", "CLUSTER(OTHER)")),
        (
            "B.Q",
            cluster(f"CLUSTER(C) {YES}", "CLUSNL(L)\nDEFINE NAMELIST(L) NAMES(D,C)"),
            cluster(f"CLUSTER(C) {YES}", f"CLUSTER(C) {YES}"),
        ),
    ],
    "npmclass-for-persistence": [
        ("A.Q", "DEFINE QLOCAL(Q) NPMCLASS(HIGH)", f"DEFINE QLOCAL(Q) NPMCLASS(HIGH) {YES}"),
        (
            "A.SYSTEM.DEAD.LETTER.QUEUE",
            SYSTEM_QUEUE + "DEFINE QALIAS(X) TARGET(SYSTEM.DEAD.LETTER.QUEUE)",
            SYSTEM_QUEUE,
        ),
    ],
    "default-defpsist-changed": [
        (
            "A.SYSTEM.DEFAULT.LOCAL.QUEUE",
            f"ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) {YES}",
            "ALTER QLOCAL(SYSTEM.DEFAULT.LOCAL.QUEUE) MAXDEPTH(9)",
        ),
        (
            "A.SYSTEM.BASE.TOPIC",
            f"ALTER TOPIC(SYSTEM.BASE.TOPIC) {YES}",
            f"ALTER TOPIC(SYSTEM.ADMIN.TOPIC) {YES}",
        ),
    ],
    "unresolved-route": [
        ("A.X", "DEFINE QALIAS(X) TARGET(Q)", alias("NO", "NO")),
        ("A.R", {"A": route()["A"], "B": receiver("A.B")}, route()["A"]),
        (
            "A.R",
            "DEFINE QREMOTE(R) RNAME(Q) RQMNAME(B)",
            member("A") + "DEFINE QREMOTE(R) RNAME(Q) RQMNAME(B)",
        ),
        ("A.A", "ALTER QMGR DEFXMITQ(B)", sender("B", "A.B") + "ALTER QMGR DEFXMITQ(B)"),
    ],
    "xmitq-without-channel": [
        ("A.B", "DEFINE QLOCAL(B) USAGE(XMITQ)", sender("B", "A.B")),
        ("A.B", "DEFINE QLOCAL(B) USAGE(XMITQ)", "DEFINE QLOCAL(B) USAGE(XMITQ) CLCHNAME('C.*')"),
    ],
    "receiver-without-dlq": [
        ("A.IN", "DEFINE CHANNEL(IN) CHLTYPE(RCVR)", receiver("IN")),
        ("A.IN", receiver("IN", "USEDLQ(NO)"), "DEFINE CHANNEL(IN) CHLTYPE(SVRCONN)"),
        ("A.IN", dead_letters(""), dead_letters("DEFINE QLOCAL(DLQ)")),
        (
            "A.IN",
            dead_letters("DEFINE QLOCAL(DLQ) PUT(DISABLED)"),
            dead_letters("DEFINE QLOCAL(DLQ) GET(DISABLED)"),
        ),
        ("A.IN", dead_letters("DEFINE QLOCAL(DLQ) MAXMSGL(9000)"), dead_letters(f"DEFINE QLOCAL(DLQ) {BIG}")),
    ],
    "maxmsgl-shrinks": [
        ("B.Q", route(target="MAXMSGL(4193875)"), route(target="MAXMSGL(4193876)")),  # Less the MQXQH.
        ("A.A.B", route(sdr="MAXMSGL(1000)"), route(sdr="MAXMSGL(0)")),
        ("B.A.B", route(rcvr="MAXMSGL(1000)"), route(rcvr=BIG)),
        ("B.B", route(far="ALTER QMGR MAXMSGL(40000)"), route(far=f"ALTER QMGR {BIG}")),
    ],
    "bothresh-without-boqname": [
        ("A.Q", backout(" "), "DEFINE QLOCAL(Q) BOQNAME(NONE)"),
        ("A.Q", backout("B"), backout("B", "DEFINE QLOCAL(B)")),
        ("A.Q", backout("Q"), backout("X", "DEFINE QALIAS(X) TARGET(B)\nDEFINE QLOCAL(B)")),
        ("A.Q", backout("B", "DEFINE QLOCAL(B) MAXDEPTH(0)"), backout("B", "DEFINE QLOCAL(B) MAXDEPTH(1)")),
    ],
    "command-refused": [
        ("A.Q", "DEFINE QLOCAL(Q) DEFPSIST(YSE)", "DEFINE LISTENER(Q) TRPTYPE(TCP) PORT(NONE)"),
        ("A.Q", f"ALTER QLOCAL(Q) {YES}", "DELETE QLOCAL(Q)"),
        ("A.Q", "DEFINE QLOCAL(Q)\n" + WAS_YES, "DEFINE CHANNEL(Q) CHLTYPE(SVRCONN)\n" * 2),
    ],
    "non-persistent-default": [
        ("A.Q", "DEFINE QLOCAL(Q)", WAS_YES),
        ("A.X", alias("NO", "YES"), alias("NO", "YES") + "ALTER QLOCAL(Q) REQPSIST(EXPLICIT)"),
        (
            "A.T",
            "DEFINE TOPIC(T) TOPICSTR('a/b')",
            f"DEFINE TOPIC(T) TOPICSTR('a/b')\nDEFINE TOPIC(U) TOPICSTR('a') {YES}",
        ),
    ],
    "yes-before-no": [("A.X", alias("YES", "NO"), alias("YES", "YES"))],
    "fast-channel": [
        ("A.A.B", route(), route(YES)),
        ("A.A.B", route()["A"], route(rcvr="NPMSPEED(NORMAL)")),
    ],
}
LIVE_RULES = ["persistence-left-to-default", "non-persistent-on-yes-queue", "rest-put-without-persistence"]
LIVE_RULES += ["held-in-doubt", "non-persistent-delayed"]  # In test_waiting_work.py.
LIVE_RULES += ["cluster-not-joined"]  # In test_cluster_admin.py.


def found(report, rule):
    return [finding for finding in report["findings"] if finding["rule"] == rule]


@pytest.mark.parametrize(
    ("rule", "where", "trigger", "near_miss"),
    [
        pytest.param(rule, *case, id=f"{rule}-{i}")
        for rule, cases in CASES.items()
        for i, case in enumerate(cases)
    ],
)
def test_rule(home, rule, where, trigger, near_miss):
    offline = Offline(home)
    assert found(offline.report(near_miss), rule) == []
    [finding] = found(offline.report(trigger), rule)
    assert f"{finding['qmgr']}.{finding['object']}" == where
    assert finding["file"] == f"{finding['qmgr']}.mqsc"
    assert finding["line"] >= 1

    if re.match("ALTER|DEFINE", finding["fix"]):  # The fix runs as it stands, and cures it.
        scripts = {"A": trigger} if isinstance(trigger, str) else dict(trigger)
        scripts[finding["qmgr"]] += "\n" + finding["fix"]
        after = offline.report(scripts)
        assert found(after, rule) + found(after, "command-refused") == []


def test_the_manual_lists_the_rules_that_are_tested_here():
    listed = re.findall(
        r"^\| `([a-z-]+)` \| (?:error|warning|info)", (ROOT / "docs/audit.md").read_text(), re.M
    )
    assert sorted(listed) == sorted([*CASES, *LIVE_RULES])


def live(qmgr):
    return json.loads(qmgr.home.run("tenace", "audit", qmgr.name, "--json", check=False).stdout)


def test_a_new_queue_manager_is_clean(qmgr):
    assert live(qmgr)["findings"] == []
    assert "No errors or warnings" in qmgr.home.run("tenace", "audit", "QM1").stdout


def test_applications_that_leave_the_choice_are_listed_by_name_queue_and_count(qmgr):
    qmgr.mqsc(alias("YES", "YES"))
    with mqi.connect("QM1") as conn:
        conn.put("X", b"explicit", Persistence=mqi.MQPER_PERSISTENT)
    assert keys(live(qmgr)) == []

    qmgr.home.run("amqsput", "X", "QM1", input="1\n2\n3\n")
    [finding] = live(qmgr)["findings"]
    assert (finding["rule"], finding["object"], finding["subject"]) == (LIVE_RULES[0], "X", "amqsput")
    assert "'amqsput' made 3 puts to X" in finding["message"]


def test_non_persistent_messages_on_a_yes_queue(qmgr):
    qmgr.mqsc(WAS_YES + "DEFINE QLOCAL(PLAIN)")
    with mqi.connect("QM1") as conn:
        conn.put("Q", b"kept", Persistence=mqi.MQPER_PERSISTENT)
        conn.put("PLAIN", b"lost", Persistence=mqi.MQPER_NOT_PERSISTENT)
        assert problems(live(qmgr)) == []
        conn.put("Q", b"lost", Persistence=mqi.MQPER_NOT_PERSISTENT)
        [finding] = found(live(qmgr), LIVE_RULES[1])
        assert "QLOCAL(Q) says DEFPSIST(YES) and holds 1 non-persistent message," in finding["message"]
        assert [message.md.Persistence for message in conn.drain("Q")] == [1, 0]


def test_a_reset_by_replace_is_remembered_over_a_restart_until_defpsist_is_named(qmgr):
    qmgr.mqsc(WAS_YES + "DEFINE QLOCAL(Q) REPLACE\nDEFINE QLOCAL(COPY) LIKE(Q)")
    qmgr.restart(kill=True)
    assert problems(live(qmgr)) == [("replace-resets-defpsist", "QM1", "Q")]
    qmgr.mqsc("ALTER QLOCAL(Q) DEFPSIST(NO)")
    assert problems(live(qmgr)) == []
