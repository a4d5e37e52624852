"""What the queue manager does for the console: jobs on messages, and actions that take effect once."""

import json
import threading

import pytest
import xa
from harness import wait_until

import mqi
from web import TEXT, finish, put_dead_letter

JOBS = "/tenace/v1/queues/Q/jobs"


@pytest.fixture
def conn(web):
    web.qmgr.mqsc("ALTER QLOCAL(Q) MAXDEPTH(99999)\nDEFINE QLOCAL(TO) MAXDEPTH(99999)")
    with mqi.connect("QM1") as connection:
        yield connection


def fill(conn, count, **fields):
    with conn.open("Q") as queue:
        for number in range(count):
            queue.put(str(number), syncpoint=True, Persistence=1, **fields)
    conn.commit()


def numbers(conn, queue):
    return [int(message.data) for message in conn.browse(queue)]


def everything(web, queue="Q", user="admin", **scope):
    return {"counted": web.job(queue, user, action="count", keep=True, **scope)["id"], **scope}


def test_a_change_takes_only_what_was_counted_and_leaves_work_in_doubt(web, conn):
    xa.leave_in_doubt("pay", "Q", "Q")
    fill(conn, 3)
    counted = everything(web)
    conn.put("Q", "3", Priority=9)
    assert web.job("Q", action="delete", **counted)["count"] == 3
    assert numbers(conn, "Q") == [3] and list(xa.listed(web.qmgr)) == ["pay"]
    [entry] = [
        each for each in web.request("GET", "/tenace/v1/history?name=Q").json()["items"] if each["dropped"]
    ]
    assert (entry["user"], entry["dropped"], entry["dropped_persistent"]) == ("admin", 3, 3)


def test_a_message_that_was_hidden_from_the_count_is_left_alone(web, conn):
    fill(conn, 1)
    with mqi.connect("QM1") as other:
        other.get("Q", syncpoint=True)
        other.put("Q", "1", syncpoint=True, Persistence=1)
        other.commit()
        other.put("Q", "2", Persistence=1)
        other.get("Q", syncpoint=True)
        conn.put("Q", "3", Persistence=0)
        counted = everything(web)
        other.backout()
    assert web.job("Q", action="delete", **counted)["count"] == 2
    assert numbers(conn, "Q") == [1]


def test_an_incomplete_group_is_left_out_unless_it_is_taken_apart(web, conn):
    with conn.open("Q") as queue:
        queue.put("0", options=mqi.MQPMO_LOGICAL_ORDER, MsgFlags=mqi.MQMF_MSG_IN_GROUP)
        report = web.job("Q", action="count")
        assert (report["count"], report["incomplete_groups"]) == (0, 1)
        assert web.job("Q", action="count", apart=True)["count"] == 1
        queue.put("1", options=mqi.MQPMO_LOGICAL_ORDER, MsgFlags=mqi.MQMF_LAST_MSG_IN_GROUP)
    counted = everything(web)
    conn.get("Q", syncpoint=True)
    report = web.job("Q", action="move", to="TO", **counted)
    assert (report["count"], report["incomplete_groups"]) == (0, 1)
    conn.backout()
    assert web.job("Q", action="move", to="TO", **counted)["count"] == 2


def test_a_forecast_follows_the_whole_route(web):
    web.qmgr.mqsc("ALTER QLOCAL(Q) REQPSIST(PERSISTENT)\nDEFINE QLOCAL(X) USAGE(XMITQ) REQPSIST(EXPLICIT)")
    for script, refusal in (
        ("DEFINE QALIAS(A) TARGET(Q)", "QLOCAL(Q) has REQPSIST"),
        ("DEFINE QALIAS(A) TARGET(Q) DEFPSIST(YES)", ""),
        ("DEFINE QALIAS(A) TARGET(LATER)", ""),
        ("DEFINE QREMOTE(R) RNAME(IN) RQMNAME(X) DEFPSIST(YES)", "QLOCAL(X) has REQPSIST"),
        ("DEFINE QREMOTE(R) RNAME(IN) RQMNAME(FAR) XMITQ(X)", "QLOCAL(X) has REQPSIST"),
        ("DEFINE QMODEL(M) DEFTYPE(TEMPDYN) DEFPSIST(YES)", "a temporary queue"),
    ):
        [forecast] = web.request("POST", "/tenace/v1/forecast", {"script": script}).json()["commands"]
        told = forecast["untouched_put"]["refusal"]
        assert told.startswith(refusal) and bool(told) == bool(refusal), script


def test_an_order_that_could_take_too_much_is_refused(web, conn):
    fill(conn, 1)
    web.qmgr.mqsc("DEFINE QALIAS(A) TARGET(Q)\nDEFINE QMODEL(M)\nDEFINE QLOCAL(X) USAGE(XMITQ)")
    web.qmgr.mqsc("DEFINE TOPIC(T) TOPICSTR('t')\nDEFINE QALIAS(NEWS) TARGTYPE(TOPIC) TARGET(T)")
    counted = everything(web)
    for order in (
        {"action": "delete"},
        {"action": "delete", **counted, "where": {"txt": "a"}},
        {"action": "delete", **counted, "where": {"text": ""}},
        {"action": "delete", **counted, "were": {}},
        {"action": "delete", **counted, "limit": -1},
        {"action": "delete", "chosen": [{"token": "0"}]},
        {"action": "move", **counted, "to": "A"},
        {"action": "retry", **counted, "to": "Q"},
        {"action": "move", **counted, "to": "NEWS"},
        {"action": "retry", **counted, "to": "NEWS"},
        {"action": "delete", **everything(web, "TO")},
        {"action": "copy", **counted},
    ):
        assert web.request("POST", JOBS, order).status == 400, order
    for to, reason in (("M", 2057), ("X", 2260), ("NONE", 2085), ("SYSTEM.DDELAY.LOCAL.QUEUE", 2051)):
        assert web.job("Q", action="move", to=to, **counted)["reason"] == reason
    [message] = web.job("Q", action="find")["messages"]
    assert web.job("Q", action="delete", where={"correlation_id": "ab" * 24}, **counted)["count"] == 0
    assert web.job("Q", action="delete", where={"message_id": "00" * 24}, **counted)["count"] == 0
    assert web.job("Q", action="delete", chosen=[])["count"] == 0
    assert web.job("Q", action="delete", chosen=[{"token": message["token"], "id": "another"}])["gone"] == 1
    assert [message.md.BackoutCount for message in conn.browse("Q")] == [0]


def test_nothing_without_a_destination_is_put_on_a_transmission_queue(web, conn):
    web.qmgr.mqsc("DEFINE QLOCAL(X) USAGE(XMITQ)")
    put_dead_letter(conn, "Q", "X", "round and round")
    assert web.job("Q", action="retry", **everything(web))["refused"] == 1
    assert web.request("POST", "/tenace/v1/queues/X/messages", "x", TEXT).refusal == (400, 2260)
    assert (web.qmgr.depth("Q"), web.qmgr.depth("X")) == (1, 0)


def test_a_full_destination_stops_a_move_between_messages_and_never_inside_a_group(web, conn):
    web.qmgr.mqsc("ALTER QLOCAL(TO) MAXDEPTH(4)")
    fill(conn, 2)
    with conn.open("Q") as queue:
        for number, flag in (
            (2, mqi.MQMF_MSG_IN_GROUP),
            (3, mqi.MQMF_MSG_IN_GROUP),
            (4, mqi.MQMF_LAST_MSG_IN_GROUP),
        ):
            queue.put(str(number), options=mqi.MQPMO_LOGICAL_ORDER, MsgFlags=flag)
    report = web.job("Q", action="move", to="TO", **everything(web))
    assert (report["state"], report["reason"], report["count"]) == ("failed", 2053, 2)
    assert (numbers(conn, "TO"), numbers(conn, "Q")) == ([0, 1], [2, 3, 4])
    conn.drain("TO")
    assert web.job("Q", action="copy", to="TO", **everything(web, where={"text": "3"}))["count"] == 3
    whole = mqi.MQGMO_LOGICAL_ORDER | mqi.MQGMO_ALL_MSGS_AVAILABLE
    assert [message.text for message in conn.drain("TO", options=whole)] == ["2", "3", "4"]


def test_a_queue_that_allows_one_reader_gives_up_its_messages_and_groups(web, conn):
    web.qmgr.mqsc("ALTER QLOCAL(Q) NOSHARE\nALTER QLOCAL(TO) NOSHARE")
    with conn.open("Q") as queue:
        for number, flag in enumerate((0, mqi.MQMF_MSG_IN_GROUP, mqi.MQMF_LAST_MSG_IN_GROUP, 0)):
            queue.put(str(number), options=mqi.MQPMO_LOGICAL_ORDER, MsgFlags=flag)
    assert web.job("Q", action="move", to="TO", **everything(web))["count"] == 4
    assert web.job("TO", action="delete", **everything(web, "TO", where={"text": "2"}))["count"] == 2
    assert (numbers(conn, "TO"), numbers(conn, "Q")) == ([0, 3], [])


def test_a_job_has_its_users_rights(web, conn):
    fill(conn, 1)
    web.grant("app", Q="BROWSE", TO="PUT,SETALL")
    assert web.request("POST", JOBS, {"action": "delete", **everything(web)}, user="app").status == 400
    counted = everything(web, user="app")
    assert web.job("Q", "app", action="delete", **counted)["reason"] == 2035
    assert web.job("TO", "app", action="find")["reason"] == 2035
    report = web.job("Q", "app", action="copy", to="TO", **counted)
    assert (report["count"], web.request("GET", f"/tenace/v1/jobs/{report['id']}").status) == (1, 404)
    assert (
        web.job("TO", action="find")["messages"][0]["put_by"]
        == web.job("Q", action="find")["messages"][0]["put_by"]
    )
    for path in (
        "queues/NONE",
        "queues/Q/trend",
        "trend",
        "log",
        "connections",
        "subscriptions",
        "channels/C",
    ):
        assert web.request("GET", f"/tenace/v1/{path}", user="app").refusal == (403, 2035), path
    [forecast] = web.request("POST", "/tenace/v1/forecast", {"script": "CLEAR QLOCAL(Q)"}, user="app").json()[
        "commands"
    ]
    assert "drops" not in forecast


def test_a_move_beside_a_getter_gives_each_message_to_one_of_them(web, conn):
    fill(conn, 3000)
    counted, got = everything(web), []

    def get_all():
        with mqi.connect("QM1") as other:
            got.extend(int(message.data) for message in other.drain("Q"))

    getter = threading.Thread(target=get_all)
    getter.start()
    report = web.job("Q", action="move", to="TO", **counted)
    getter.join()
    moved = numbers(conn, "TO")
    assert (report["count"], sorted(got + moved)) == (len(moved), list(range(3000)))


def test_a_move_that_is_cancelled_killed_or_stopped_loses_and_doubles_nothing(web):
    qmgr, count = web.qmgr, 9000
    qmgr.mqsc("ALTER QLOCAL(Q) MAXDEPTH(99999)\nDEFINE QLOCAL(TO) MAXDEPTH(99999)")
    with mqi.connect("QM1") as conn:
        fill(conn, count)
    for interrupt in (qmgr.kill, qmgr.stop, None):
        order = {"action": "move", "to": "TO", **everything(web)}
        with mqi.connect("QM1") as conn:
            enough = min(count, conn.depth("TO") + 600)
            asking = web.begin("POST", JOBS, order)
            wait_until(lambda enough=enough: conn.depth("TO") >= enough)
        if interrupt:
            interrupt()
            asking.close()
            web.serve()
        else:
            for job in web.request("GET", "/tenace/v1/session").json()["jobs"]:
                assert web.request("DELETE", f"/tenace/v1/jobs/{job['id']}").status == 204
            finish(asking)
            wait_until(lambda: not web.request("GET", "/tenace/v1/session").json()["jobs"])
    with mqi.connect("QM1") as conn:
        assert numbers(conn, "TO") + numbers(conn, "Q") == list(range(count))
    assert "the first of up to 9000, from Q to TO" in qmgr.home.run("tenace", "history", "QM1").stdout


def test_an_action_with_a_key_takes_effect_once_or_is_refused(web):
    def put(key, text="x"):
        headers = {
            **TEXT,
            "ibm-mq-md-persistence": "persistent",
            "Idempotency-Key": key,
            "tenace-stamp": stamp,
        }
        return web.begin("POST", "/tenace/v1/queues/Q/messages", text, headers)

    stamp = web.request("GET", "/tenace/v1/session").json()["stamp"]
    put("a").close()
    answers = [finish(each) for each in [put("a") for _ in range(5)]]
    assert len({(each.status, each.headers["ibm-mq-md-messageId"]) for each in answers}) == 1
    assert (finish(put("a", "other")).status, web.qmgr.depth("Q")) == (400, 1)

    web.qmgr.mqsc("DEFINE QLOCAL(TO)")
    copy = {"action": "copy", "to": "TO", **everything(web)}
    ids = {web.request("POST", JOBS, copy, {"Idempotency-Key": "b"}).json()["id"] for _ in range(2)}
    wait_until(lambda: web.request("GET", f"/tenace/v1/jobs/{min(ids)}").json()["state"] == "done")
    assert (len(ids), web.qmgr.depth("TO")) == (1, 1)

    web.qmgr.kill()
    web.serve()
    assert (finish(put("a")).status, web.qmgr.depth("Q")) == (409, 1)


def test_the_trend_tells_the_two_kinds_apart(web, conn):
    fill(conn, 3)
    conn.put("Q", "x", Persistence=0)
    conn.get("Q")

    def busy_points(path):
        points = web.request("GET", f"/tenace/v1/{path}").json()["points"]
        return [point for point in points if point["gets"]["persistent"]]

    for path in ("queues/Q/trend", "trend"):
        point = wait_until(lambda path=path: busy_points(path))[0]
        assert point["depth"]["persistent"] == 2 and point["depth"]["non_persistent"] >= 1
        assert point["gets"]["non_persistent"] == 0


def test_the_log_is_read_in_either_form(web):
    web.qmgr.stop()
    web.serve("--log-format", "json")
    assert json.loads(web.qmgr.log().splitlines()[-1])
    entries = web.request("GET", "/tenace/v1/log?find=TEN8001").json()["items"]
    assert [(each["id"], each["text"][:18], each["time"][-1]) for each in entries] == [
        ("TEN8001I", "Started web server", "Z")
    ] * 2
