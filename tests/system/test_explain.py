import pytest
from auditing import ALIAS_TRAP, Offline, member, receiver, sender


@pytest.fixture
def offline(home):
    return Offline(home)


def names(explanation):
    return [f"{step['name']}@{step['qmgr']}" for step in explanation["path"]]


def test_the_alias_trap_as_a_tree(offline):
    result = offline.explain(ALIAS_TRAP, "A", "PAY")
    assert result.returncode == 0
    assert (
        result.stdout
        == """\
A put to PAY on A

  QALIAS(PAY)                      DEFPSIST(NO)   ◀ decides  A.mqsc:1
  └─ QREMOTE(PAY.OUT)              DEFPSIST(YES)  ignored    A.mqsc:2
     └─ QLOCAL(B)                  DEFPSIST(YES)  ignored    transmission queue, A.mqsc:3
        └─ CHANNEL(A.B) to B       NPMSPEED(FAST)
           └─ QLOCAL(PAY.IN) on B  DEFPSIST(YES)  ignored    B.mqsc:1

  MQMD.Persistence      The message is
  untouched (AS_Q_DEF)  NOT PERSISTENT  from QALIAS(PAY)
  MQPER_PERSISTENT      persistent      set by the application
  MQPER_NOT_PERSISTENT  not persistent  set by the application

This route looks persistent and is not: the first definition decides, and a later YES is never read.
A restart loses these messages.
Set MQMD.Persistence in the application, or:
  ALTER QALIAS(PAY) DEFPSIST(YES)
"""
    )


def test_a_live_route_is_not_checked_beyond_its_channel(qmgr, offline):
    qmgr.mqsc(ALIAS_TRAP["A"])
    explanation = offline.explanation({}, "QM1", "PAY")
    assert explanation["persistent"] is False
    assert explanation["decided_by"] == {"type": "QALIAS", "name": "PAY"}
    assert names(explanation) == ["PAY@QM1", "PAY.OUT@QM1", "B@QM1"]
    assert explanation["outcome"] == "not checked"


def test_a_path_that_does_not_resolve_shows_where_and_why(offline):
    script = "DEFINE QALIAS(X) TARGET(R)\nDEFINE QREMOTE(R) RNAME(Q) RQMNAME(B) XMITQ(GONE)"
    result = offline.explain(script, "A", "X")
    assert result.returncode == 1
    assert "breaks here: 2196 (MQRC_UNKNOWN_XMIT_Q)" in result.stdout
    assert "DEFINE QLOCAL('GONE') USAGE(XMITQ)" in " ".join(result.stdout.split())
    explanation = offline.explanation(script, "A", "X")
    assert (explanation["persistent"], explanation["reason"], names(explanation)) == (
        None,
        2196,
        ["X@A", "R@A"],
    )


def test_a_break_at_the_far_end_leaves_the_put_decided(offline):
    explanation = offline.explanation({**ALIAS_TRAP, "B": receiver("A.B")}, "A", "PAY.OUT")
    assert (explanation["persistent"], explanation["reason"], explanation["broken_at"]) == (True, 2085, "B")


def test_a_loop_between_queue_managers_is_broken(offline):
    def passes_on(me, other):
        return sender(other, f"{me}.{other}") + receiver(f"{other}.{me}") + f"ALTER QMGR DEFXMITQ({other})"

    explanation = offline.explanation(
        {"A": passes_on("A", "B"), "B": passes_on("B", "A")}, "A", "Q", "--qmgr", "Z"
    )
    assert explanation["outcome"] == "broken"
    assert "comes back to A" in explanation["message"]


def test_a_receiver_name_in_use_at_several_queue_managers(offline):
    branch = receiver("TO.BRANCH") + "DEFINE QLOCAL(Q)"
    scripts = {"A": sender("C", "TO.BRANCH"), "B": branch, "C": branch}
    assert names(offline.explanation(scripts, "A", "Q", "--qmgr", "C")) == ["C@A", "Q@C"]
    scripts["A"] = sender("D", "TO.BRANCH")
    assert offline.explanation(scripts, "A", "Q", "--qmgr", "D")["outcome"] == "not checked"


def test_guards_and_temporary_queues_show_in_the_results(offline):
    def reasons(scripts, queue):
        return [
            result.get("reason") for result in offline.explanation(scripts, "A", queue)["results"].values()
        ]

    assert reasons("DEFINE QLOCAL(Q) REQPSIST(EXPLICIT)", "Q") == [2047, None, None]
    assert reasons("DEFINE QMODEL(M)", "M") == [None, 2048, None]
    guarded = {**ALIAS_TRAP, "B": ALIAS_TRAP["B"] + "ALTER QLOCAL(PAY.IN) REQPSIST(PERSISTENT)"}
    assert reasons(guarded, "PAY") == [2047, None, 2047]
    assert "dead-lettered on arrival" in offline.explain(guarded, "A", "PAY").stdout


def test_cluster_queues(offline):
    scripts = {
        "A": member("A") + "DEFINE QALIAS(X) TARGET(Q)",
        "B": member("B") + "DEFINE QLOCAL(Q) CLUSTER(C) DEFPSIST(YES)\nDEFINE QLOCAL(PRIVATE) DEFPSIST(YES)",
        "D": member("D", "OTHER") + "DEFINE QLOCAL(Q) CLUSTER(OTHER)",
    }
    assert offline.explanation(scripts, "A", "Q")["persistent"] is True
    assert offline.explanation(scripts, "A", "Q", "--qmgr", "B")["persistent"] is True
    through_alias = offline.explanation(scripts, "A", "X")
    assert (through_alias["persistent"], names(through_alias)) == (False, ["X@A", "Q@B"])
    private = offline.explanation(scripts, "A", "PRIVATE", "--qmgr", "B")
    assert private["decided_by"]["name"] == "SYSTEM.CLUSTER.TRANSMIT.QUEUE"
    unknown = offline.explanation(scripts, "A", "ELSEWHERE")
    assert (unknown["persistent"], unknown["outcome"]) == (None, "not checked")

    scripts["D"] = member("D") + "DEFINE QLOCAL(Q) CLUSTER(C)"
    assert offline.explanation(scripts, "A", "Q")["unpredictable"] is True
    assert "UNPREDICTABLE" in offline.explain(scripts, "A", "Q").stdout


def test_topics(offline):
    script = """
        DEFINE TOPIC(PAY) TOPICSTR('pay') DEFPSIST(YES)
        DEFINE TOPIC(PAY.EU) TOPICSTR('pay/eu')
        DEFINE QALIAS(X) TARGTYPE(TOPIC) TARGET(PAY)
        DEFINE QLOCAL(Q)
        DEFINE SUB(EU) TOPICSTR('pay/eu/#') DEST(Q)
        DEFINE SUB(US) TOPICSTR('pay/us/#') DEST(Q)"""
    explanation = offline.explanation(script, "A", "pay/eu/fr", "--topic")
    assert (explanation["persistent"], explanation["decided_by"]) == (True, {"type": "TOPIC", "name": "PAY"})
    assert [subscription["name"] for subscription in explanation["subscriptions"]] == ["EU"]
    assert offline.explanation(script, "A", "PAY.EU", "--topic")["persistent"] is True
    assert offline.explanation(script, "A", "news", "--topic")["decided_by"]["name"] == "SYSTEM.BASE.TOPIC"
    assert offline.explanation(script, "A", "X")["decided_by"] == {"type": "QALIAS", "name": "X"}


def test_a_command_that_was_not_applied_is_mentioned(offline):
    result = offline.explain("DEFINE QLOCAL(Q)\nALTER QLOCAL(Q) DEFPSIST(YSE)", "A", "Q")
    assert "A.mqsc:2: not applied: DEFPSIST takes" in result.stderr


def test_it_says_why_it_could_not_run(home, offline):
    home.create("STOPPED", start=False)
    for result, cause in [
        (offline.run("explain", "STOPPED", "Q"), "--mqsc"),
        (offline.explain(ALIAS_TRAP, "QM9", "Q"), "The files describe A, B, not QM9"),
    ]:
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr
