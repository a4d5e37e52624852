"""What operators see of work in doubt and of delayed messages, and how they end the first."""

import json
import os
import pwd
import re
import shutil
import struct
import time

import pcf
import pytest
import xa
from harness import BIN, ROOT, wait_until
from raw_client import RawClient

import mqi
from web import tool

DELAY_QUEUE = "SYSTEM.DDELAY.LOCAL.QUEUE"
HEURISTIC_ROLLBACK, HEURISTIC_COMMIT, UNKNOWN_XID = 6, 7, -4


def run(qmgr, program, *args):
    result = qmgr.home.run(program, "-m", "QM1", *args, check=False)
    return result.returncode, result.stdout + result.stderr


def tenace(qmgr, command, *args):
    return qmgr.home.run("tenace", command, "QM1", *args, check=False).stdout


def as_json(qmgr, command, *args):
    return json.loads(tenace(qmgr, command, *args, "--json"))


def findings(qmgr, rule):
    return {
        each["object"]: each["message"] for each in as_json(qmgr, "audit")["findings"] if each["rule"] == rule
    }


@pytest.fixture
def doubting(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(IN)\nDEFINE QLOCAL(OUT)")
    xa.leave_in_doubt("pay", "IN", "OUT")
    return qmgr


@pytest.mark.parametrize(
    ("flag", "outcome", "result", "left"),
    [("-c", "committed", HEURISTIC_COMMIT, ["new"]), ("-b", "backed out", HEURISTIC_ROLLBACK, ["old"])],
)
def test_an_operator_ends_a_transaction_and_it_is_remembered_until_forgotten(
    doubting, flag, outcome, result, left
):
    before = run(doubting, "dspmqtrn")
    number = re.match(r"AMQ7056I: Transaction number (\S+) is in-doubt\.\n", before[1])[1]
    assert (
        "formatID 4660, gtrid_length 3, bqual_length 1\n       gtrid [706179]\n       bqual [01]" in before[1]
    )
    doubting.restart(kill=True)
    assert "TEN5015W: In doubt: 1 XA transaction" in doubting.log()
    assert run(doubting, "dspmqtrn") == run(doubting, "dspmqtrn", "-e") == before
    assert run(doubting, "dspmqtrn", "-h")[0] == run(doubting, "dspmqtrn", "-i")[0] == 102
    assert "OBJECT(IN) PUTS(0) GETS(1)\n   OBJECT(OUT) PUTS(1) GETS(0)" in run(doubting, "dspmqtrn", "-q")[1]

    assert run(doubting, "rsvmqtrn", "-f", number)[0] == 32
    assert run(doubting, "rsvmqtrn", flag, number) == (0, f"The transaction has been {outcome}.\n")
    doubting.restart(kill=True)
    assert re.search(f"TEN2012W.* is {outcome} because of rsvmqtrn by user", doubting.log())
    entry = as_json(doubting, "history")[-1]
    assert (entry["command"][:8], entry["name"], entry["dropped"]) == ("rsvmqtrn", number, flag == "-b")
    assert run(doubting, "dspmqtrn")[0] == 102 and run(doubting, "rsvmqtrn", "-c", number)[0] == 32
    assert f"{number} is heuristically {outcome}." in run(doubting, "dspmqtrn", "-h")[1]
    assert "not yet forgotten: 1 XA transaction" in tenace(doubting, "status")
    with xa.opened() as conn:
        assert [message.text for message in conn.drain("IN") + conn.drain("OUT")] == left
        assert xa.call("commit", "pay") == result
        assert run(doubting, "rsvmqtrn", "-f", number)[0] == 0
        assert xa.call("commit", "pay") == UNKNOWN_XID


def test_mistakes_get_the_exit_codes_that_scripts_expect(doubting):
    number = xa.listed(doubting)["pay"]["number"]
    for words, exit_code in [
        (["-c", "0,99"], 85),
        (["-c"], 36),
        ([number], 36),
        (["-c", "-b", number], 36),
        (["-a", number], 36),
        (["-r", "1", number], 34),
        (["-a"], 0),
    ]:
        assert run(doubting, "rsvmqtrn", *words)[0] == exit_code, words
    for command in ("CLEAR QLOCAL(IN)", "DELETE QLOCAL(OUT) PURGE"):
        assert doubting.home.run("runmqsc", "QM1", input=command, check=False).returncode == 10
    assert xa.listed(doubting)["pay"]["state"] == "in doubt"
    assert doubting.home.run("dspmqtrn", "-m", "QM9", check=False).returncode == 72
    doubting.stop()
    assert run(doubting, "dspmqtrn")[0] == run(doubting, "rsvmqtrn", "-c", number)[0] == 40


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run a command as another user")
def test_listing_needs_dsp_and_resolving_needs_ctrl(doubting):
    def as_nobody(command, *args):
        who = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        return home.run(program, command, "-m", "QM1", *args, check=False, **who)

    home, nobody, number = doubting.home, pwd.getpwnam("nobody"), xa.listed(doubting)["pay"]["number"]
    home.path.chmod(0o755)
    program = shutil.copy(BIN / "tenace", home.path)
    for right, exit_codes in [("CONNECT", [119, 119]), ("DSP", [0, 119]), ("CTRL", [0, 0])]:
        doubting.mqsc(f"SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('nobody') AUTHADD({right})")
        listing = as_nobody("dspmqtrn", "-q")
        assert [listing.returncode, as_nobody("rsvmqtrn", "-c", number).returncode] == exit_codes
        assert "OBJECT" not in listing.stdout


def test_display_conn_follows_a_unit_of_work(qmgr):
    def shown(state):
        output = qmgr.mqsc(f"DISPLAY CONN(*) ALL WHERE(UOWSTATE EQ {state})")
        return dict(re.findall(r"(\w+)\((.*?)\)", output.partition("AMQ")[2]))

    qmgr.mqsc("DEFINE QLOCAL(Q)")
    with mqi.connect("QM1") as conn:
        conn.put("Q", "x", syncpoint=True)
        local = shown("ACTIVE")
    assert (local["URTYPE"], local["EXTURID"]) == ("QMGR", "XA_FORMATID[] XA_GTRID[] XA_BQUAL[]")
    assert re.fullmatch(r"20\d\d-\d\d-\d\d", local["UOWSTDA"])

    with xa.opened() as conn, mqi.connect("QM1") as other:
        with xa.branch("pay"):
            conn.put("Q", "x", syncpoint=True)
            active = shown("ACTIVE")
            assert f"CONN({active['CONN']})" in run(qmgr, "dspmqtrn", "-a")[1]
            assert run(qmgr, "dspmqtrn")[0] == 102 and run(qmgr, "rsvmqtrn", "-b", active["QMURID"])[0] == 32
        prepared, number = shown("PREPARED"), xa.listed(qmgr)["pay"]["number"]
        assert (prepared["URTYPE"], prepared["QMURID"]) == ("XA", number.replace(",", "."))
        assert prepared["EXTURID"] == "XA_FORMATID[00001234] XA_GTRID[706179] XA_BQUAL[01]"
        assert active["UOWLOGTI"] == " " != prepared["UOWLOGTI"]
        [answer] = pcf.Agent(other)(
            mqi.MQCMD_INQUIRE_CONNECTION,
            {
                mqi.MQBACF_GENERIC_CONNECTION_ID: b"",
                mqi.MQIACF_UOW_STATE: pcf.Where(mqi.MQCFOP_EQUAL, mqi.MQUOWST_PREPARED),
            },
        )
        assert answer[mqi.MQIACF_UOW_TYPE] == mqi.MQUOWT_XA
        assert answer[mqi.MQBACF_EXTERNAL_UOW_ID] == struct.pack("<3i", 4660, 3, 1) + b"pay\x01"
        assert answer[mqi.MQBACF_Q_MGR_UOW_ID] == struct.pack(">2I", *map(int, number.split(",")))
        assert findings(qmgr, "held-in-doubt") == {}  # Its transaction manager is there, and not late.


def test_status_explain_and_audit_name_what_is_held(doubting):
    number = xa.listed(doubting)["pay"]["number"]
    assert re.search(rf"{number} +\d+ seconds? .* 1 get on IN; 1 put on OUT\n", tenace(doubting, "status"))
    assert as_json(doubting, "status")["transactions"]["oldest"][0]["number"] == number
    held = findings(doubting, "held-in-doubt")
    assert (
        list(held) == ["IN", "OUT"]
        and "QLOCAL(IN) has 1 get in doubt, held by 1 XA transaction" in held["IN"]
    )
    doubting.mqsc("DEFINE QALIAS(PAY) TARGET(OUT)")
    assert "QLOCAL(OUT) has 1 put in doubt" in tenace(doubting, "explain", "PAY")
    assert as_json(doubting, "explain", "PAY")["path"][1]["in_doubt"]["puts"] == 1
    run(doubting, "rsvmqtrn", "-c", number)
    assert findings(doubting, "held-in-doubt") == {} and "in doubt" not in tenace(doubting, "explain", "PAY")


def test_a_clean_stop_is_known_to_lose_non_persistent_messages_in_doubt(web):
    qmgr = web.qmgr
    qmgr.mqsc("ALTER QLOCAL(Q) NPMCLASS(HIGH)")
    for gtrid in ("ended", "stays"):
        xa.leave_in_doubt(gtrid, "Q", "Q", persistence=0)
    run(qmgr, "rsvmqtrn", "-c", xa.listed(qmgr)["ended"]["number"])
    for counts in (as_json(qmgr, "status"), web.request("GET", "/tenace/v1/queues").json()["totals"]):
        assert (counts["lost_by_clean_stop"], counts["lost_by_crash"]) == (2, 3)
    assert "A restart would lose 2 of these" in findings(qmgr, "held-in-doubt")["Q"]
    qmgr.restart()
    assert "1 non-persistent message kept by NPMCLASS(HIGH), 2 non-persistent messages purged" in qmgr.log()
    assert (qmgr.depth("Q"), xa.listed(qmgr)["stays"]["queues"]) == (1, [])


def test_metrics_and_rest_show_only_the_queues_that_the_user_may_display(web):
    web.add_user("ann")
    web.qmgr.mqsc(
        "DEFINE QLOCAL(SECRET)\nSET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(CONNECT)\n"
        "SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('ann') AUTHADD(DSP)"
    )
    xa.leave_in_doubt("pay", "SECRET", "Q")
    assert web.request("GET", "/tenace/v1/transactions", user="ann").status == 403
    web.qmgr.mqsc("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('ann') AUTHADD(DSP)")
    [shown] = web.request("GET", "/tenace/v1/transactions", user="ann").json()["oldest"]
    assert shown["queues"] == [{"name": "Q", "puts": 1, "gets": 0, "non_persistent": 0}]

    def metrics():
        text = web.request("GET", "/metrics", user="ann").text
        return (
            "SECRET" not in text
            and re.search(r'queue_in_doubt_age_seconds{qmgr="QM1",queue="Q"} [1-9]', text)
            and text
        )

    text = wait_until(metrics, "the doubt to be a second old")
    assert 'tenace_xa_in_doubt_transactions{qmgr="QM1"} 1\n' in text
    assert 'tenace_queue_in_doubt_messages{qmgr="QM1",queue="Q"} 1\n' in text
    assert re.search(r'tenace_xa_in_doubt_age_seconds{qmgr="QM1"} [1-9]', text)


def test_the_alert_waits_five_minutes_and_names_the_queue(home):
    home.run(tool("promtool"), "test", "rules", ROOT / "tests/system/alerts_test.yml")


def test_delayed_messages_show_where_and_when_they_are_due(web):
    qmgr, hour_ms = web.qmgr, 3_600_000
    qmgr.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)")
    with RawClient(qmgr.listen()) as client:
        handle = client.negotiate("APP").connect().open("Q")
        earliest_ms = time.time() * 1000 + hour_ms
        for persistence in (1, 0):
            client.put_later(handle, b"wake up", hour_ms, persistence)
    first, second = as_json(qmgr, "browse", DELAY_QUEUE)
    assert (first["persistent"], second["persistent"], first["delayed"]["queue"]) == (True, False, "Q")
    assert earliest_ms <= first["delayed"]["due_ms"] <= time.time() * 1000 + hour_ms + 1
    assert re.search(rf"\d\dZ +Q +{second['messageId']}\n", tenace(qmgr, "browse", DELAY_QUEUE))
    shown = web.request("GET", f"/tenace/v1/queues/{DELAY_QUEUE}/messages").json()["messages"][0]
    assert (shown["delayed"], shown["text"]) == (first["delayed"], "wake up")
    assert re.search(rf"{DELAY_QUEUE} +1 +1 +delayed.*would lose 1 message", tenace(qmgr, "status"), re.S)
    assert findings(qmgr, "non-persistent-delayed") == {
        DELAY_QUEUE: "A restart would lose 1 delayed message."
    }
    assert (
        as_json(qmgr, "explain", DELAY_QUEUE)["results"]["MQPER_PERSISTENT"]["reason"]
        == mqi.MQRC_PUT_INHIBITED
    )

    tenace(qmgr, "get", DELAY_QUEUE, "--msg-id", second["messageId"])
    assert findings(qmgr, "non-persistent-delayed") == {} and qmgr.depth(DELAY_QUEUE) == 1
