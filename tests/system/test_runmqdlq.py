"""runmqdlq and its rules table."""

import subprocess

import pytest
from access import Guarded
from harness import PATIENCE, wait_until

import mqi
from web import put_dead_letter

TABLE = """* The control entry.
INPUTQM(QM1) WAIT(NO) RETRYINT(0)
DESTQ(JUNK.?) ACTION(DISCARD)
DESTQ(KEEP*), PERSIST(MQPER_PERSISTENT) ACTION(IGNORE)
ACTION(RETRY) RETRY(2)
DESTQ(BARE) ACTION(FWD) +
  FWDQ(OTHER) HEADER(NO)
REASON(MQRC_Q_FULL) ACTION(FWD) FWDQ(NEVER)
ACTION(FWD) FWDQ(OTHER)
"""
SAVED_AS = {
    "clean": str.encode,
    "windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "lower": lambda text: text.lower().encode(),
    "blanks": lambda text: ("\n " + text.replace("(", " ( ").replace("\n", " \t\n\n  ")).encode(),
}


@pytest.fixture
def site(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)\nDEFINE QLOCAL(BACK)\nDEFINE QLOCAL(OTHER)")
    return qmgr


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_the_first_rule_that_matches_and_works_is_used(site, saved_as):
    with mqi.connect("QM1") as conn:
        for name in ("JUNK.1", "KEEP.IT", "BACK", "BARE", "JUNK.12"):
            put_dead_letter(conn, "DEAD", name, name)
        conn.put("DEAD", "no header")
        said = site.home.run("runmqdlq", input=SAVED_AS[saved_as](TABLE)).stdout
        assert b"has no MQDLH" in said and b"failed with 2085" in said
        assert [(m.text, m.md.Persistence) for m in conn.drain("BACK")] == [("BACK", 1)]
        bare, wrapped = conn.drain("OTHER")
        assert bare.text == "BARE" and wrapped.md.Format == "MQDEAD" and wrapped.data.endswith(b"JUNK.12")
        assert [m.data[-7:] for m in conn.drain("DEAD")] == [b"KEEP.IT", b" header"]
    assert "discarded 1 messages from DEAD" in site.log()


def test_it_waits_for_more_tries_again_later_and_ends_with_the_queue_manager(site):
    handler = site.home.spawn("runmqdlq", "DEAD", "QM1", stdin=subprocess.PIPE)
    handler.stdin.write(b"RETRYINT(1)\nACTION(RETRY) RETRY(100)\n")
    handler.stdin.close()
    with mqi.connect("QM1") as conn:
        for name in ("LATER", "BACK"):
            put_dead_letter(conn, "DEAD", name, name)
    wait_until(lambda: site.depth("BACK") == 1, "the second")
    site.mqsc("DEFINE QLOCAL(LATER)")
    wait_until(lambda: site.depth("LATER") == 1, "the first")
    site.stop("-w")
    assert handler.wait(PATIENCE) == 0


@pytest.mark.parametrize(
    ("action", "arrives"),
    [
        ("ACTION(RETRY)", False),
        ("ACTION(FWD) FWDQ(&DESTQ) HEADER(NO)", False),
        ("ACTION(FWD) FWDQ(BACK) PUTAUT(CTX)", False),
        ("ACTION(FWD) FWDQ(DEAD)", False),
        ("ACTION(FWD) FWDQ(BACK)", True),
    ],
)
def test_a_sender_cannot_choose_a_queue_that_is_closed_to_it(site, action, arrives):
    guarded = Guarded(site, ann=[])
    site.mqsc("SET AUTHREC PROFILE(DEAD) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(PUT)")
    with guarded.connect("ann") as conn:
        put_dead_letter(conn, "DEAD", "BACK", "let me in")
    site.home.run("runmqdlq", " ", "QM1", input=f"WAIT(NO)\n{action}\n")
    assert (site.depth("BACK"), site.depth("DEAD")) == ((1, 0) if arrives else (0, 1))


@pytest.mark.parametrize(("target", "why"), [("ALIAS", "for ever"), ("BRIDGE.A.IN", "own records")])
def test_nothing_is_forwarded_in_a_circle_or_to_a_bridges_records(site, target, why):
    site.mqsc("DEFINE QALIAS(ALIAS) TARGET(DEAD)\nDEFINE QLOCAL(BRIDGE.A.IN)")
    with mqi.connect("QM1") as conn:
        put_dead_letter(conn, "DEAD", "BACK", "stays")
    assert (
        why in site.home.run("runmqdlq", " ", "QM1", input=f"WAIT(NO)\nACTION(FWD) FWDQ({target})\n").stdout
    )
    assert (site.depth("DEAD"), site.depth("BRIDGE.A.IN")) == (1, 0)


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ("DESTQ(A)", "line 3: the rule has no ACTION"),
        ("RAESON(2053) ACTION(RETRY)", "Did you mean REASON?"),
        ("REASON(MQRC_FULL) +\nACTION(RETRY)", "line 3: REASON takes"),
        ("ACTION(FWD) +\nFWDQ(&REPLYQM)", "line 4: FWDQ takes a name"),
        ("ACTION(FWD)", "needs a FWDQ"),
        ("ACTION(RETRY) ACTION(IGNORE)", "given twice"),
        ("WAIT(NO)", "belongs in the first entry"),
        ("DESTQ('A) ACTION(RETRY)", "line 3"),
    ],
)
def test_a_mistake_stops_it_before_any_message(site, rule, complaint):
    with mqi.connect("QM1") as conn:
        put_dead_letter(conn, "DEAD", "BACK", "pay")
    result = site.home.run("runmqdlq", " ", "QM1", input=f"WAIT(NO)\nACTION(DISCARD)\n{rule}\n", check=False)
    assert result.returncode == 20 and complaint in result.stderr and site.depth("DEAD") == 1
