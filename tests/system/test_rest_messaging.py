"""IBM's messaging API."""

import json
import re

from harness import wait_until

import mqi
from web import PASSWORD, finish

BINARY = "application/octet-stream"


def test_with_curl_alone_exactly_the_persistent_message_survives_a_kill(web):
    def curl(*args):
        common = [
            "-sS",
            "--noproxy",
            "*",
            "-u",
            f"admin:{PASSWORD}",
            "-H",
            "ibm-mq-rest-csrf-token;",
            "-w",
            "[%{http_code}]",
        ]
        return web.qmgr.home.run("curl", *common, *args, web.url + web.path("Q")).stdout

    for persistence, text in (("persistent", "transfer"), ("nonPersistent", "enquiry")):
        assert (
            curl("-H", "Content-Type: text/plain", "-H", f"ibm-mq-md-persistence: {persistence}", "-d", text)
            == "[201]"
        )
    web.qmgr.kill()
    web.serve()
    assert [curl("-X", "DELETE"), curl("-X", "DELETE")] == ["transfer[200]", "[204]"]


def test_no_header_means_non_persistent_whatever_the_queue_says_and_audit_points_it_out(web):
    web.qmgr.mqsc("ALTER QLOCAL(Q) DEFPSIST(YES)")
    web.put("Q", persistence="nonPersistent")
    web.put("Q", persistence="asDestination")
    rule = "rest-put-without-persistence"
    assert rule not in [
        finding["rule"] for finding in web.request("GET", "/tenace/v1/audit").json()["findings"]
    ]
    web.put("Q")
    found = [web.get("Q").headers["ibm-mq-md-persistence"] for _ in range(3)]
    assert found == ["nonPersistent", "persistent", "nonPersistent"]

    report = json.loads(web.qmgr.home.run("tenace", "audit", "QM1", "--json", check=False).stdout)
    [finding] = [finding for finding in report["findings"] if finding["rule"] == rule]
    assert re.search(r"'admin' made 1 REST put to Q .*QLOCAL\(Q\) says DEFPSIST\(YES\)", finding["message"])
    assert web.request("GET", "/tenace/v1/audit").json() == report


def test_a_put_that_reqpsist_refuses_is_told_which_header_to_add(web):
    web.qmgr.mqsc("ALTER QLOCAL(Q) REQPSIST(PERSISTENT)")
    refused = web.put("Q")
    [error] = refused.json()["error"]
    assert (refused.status, error["reasonCode"]) == (400, mqi.MQRC_PERSISTENCE_ERROR)
    assert "ibm-mq-md-persistence: persistent" in error["action"]
    assert web.put("Q", persistence="persistent").status == 201


def test_headers_become_the_descriptor_and_come_back(web):
    correlation = "ab" * 24
    put = web.put("Q", "grüße", version=2, correlationId=correlation, expiry="600000", replyTo="R@QM2")
    message_id = put.headers["ibm-mq-md-messageId"]
    with mqi.connect("QM1") as conn:
        [message] = conn.browse("Q")
    md = message.md
    assert (message.text, md.CodedCharSetId, md.Priority, md.MsgType) == ("grüße", 1208, 4, 1)
    assert (bytes(md.MsgId).hex(), bytes(md.CorrelId).hex()) == (message_id, correlation)

    browsed = web.get("Q", method="GET").headers
    assert browsed["ibm-mq-md-messageId"] == f"ID:{message_id}"
    assert browsed["ibm-mq-md-correlationId"] == f"ID:{correlation}"
    assert (browsed["ibm-mq-md-replyTo"], browsed["ibm-mq-md-priority"]) == ("R@QM2", "4")
    assert 500_000 < int(browsed["ibm-mq-md-expiry"]) <= 600_000
    assert web.get("Q", f"messageId={correlation}", version=1).status == 204
    assert web.get("Q", f"messageId={message_id}", version=1).text == "grüße"


def test_properties_and_correlation_text(web):
    stem = "order-0123456789-0123456789-o'"
    properties = r'size;5;integer,note;"a;b, \"c\" <d>";string, ok;true;boolean,plain;word'
    web.put("Q", "first", correlationId=stem + "1")
    web.put("Q", "second", correlationId=stem + "2", priority="0", headers={"ibm-mq-usr": properties})
    web.put("Q", "third", correlationId="short")
    listed = web.request("GET", web.path("Q", resource="messagelist") + "?limit=2").json()["messages"]
    assert [(each["correlationId"], each["format"]) for each in listed] == [
        (stem + "1", "MQSTR"),
        (stem + "2", "MQSTR"),
    ]

    assert web.get("Q", "correlationId=short").text == "third"
    got = web.get("Q", f"correlationId={stem}2")
    assert got.text == "second"
    assert (
        got.headers["ibm-mq-usr"]
        == r'note;"a;b, \"c\" <d>";string,ok;true;boolean,plain;"word";string,size;5;integer'
    )


def test_bytes_stay_on_the_queue_until_they_are_asked_for_and_text_is_converted(web):
    data = bytes(range(256)) * 8000
    assert web.put("Q", data, headers={"Content-Type": BINARY}).status == 201
    assert web.get("Q").status == web.get("Q", method="GET").status == 501
    with mqi.connect("QM1") as conn:
        [message] = conn.browse("Q")
        assert message.md.BackoutCount == 0
        conn.put("Q", "Größe".encode("cp500"), Format=b"MQSTR   ", CodedCharSetId=500)
    assert web.get("Q", headers={"Accept": BINARY}).body == data
    assert web.get("Q").text == "Größe"


def test_refusals_have_ibms_statuses_and_put_nothing(web):
    web.qmgr.mqsc(
        "DEFINE QLOCAL(SHUT) PUT(DISABLED) GET(DISABLED)\nDEFINE QLOCAL(FULL) MAXDEPTH(0)\n"
        "DEFINE QLOCAL(SMALL) MAXMSGL(1)\nDEFINE QMODEL(MODEL) DEFTYPE(PERMDYN)"
    )
    assert web.put("q").refusal == (404, 2085)
    assert web.put("Q" * 100).status == 404
    assert web.put("SHUT").refusal == (405, 2051)
    assert web.get("SHUT").refusal == (405, 2016)
    assert web.request("GET", web.path("SHUT", resource="messagelist")).json() == {"messages": []}
    assert web.put("FULL").refusal == (503, 2053)
    assert web.put("SMALL", "xx").refusal == (413, 2030)
    assert web.put("MODEL").refusal == web.get("MODEL").refusal == (400, 2057)
    assert web.request("DELETE", web.path("Q").replace("QM1", "QM2")).refusal == (404, 2058)
    assert web.request("PUT", web.path("Q")).headers["Allow"] == "POST, DELETE, GET"
    for content_type in (None, "image/png", "text/plain; charset=iso-8859-1"):
        assert web.put("Q", headers={"Content-Type": content_type}).status == 415
    assert web.put("Q", b"\xff").status == 400
    for name, value in [
        ("persistence", "yes"),
        ("persistence", ""),
        ("expiry", "-1"),
        ("priority", "10"),
        ("correlationId", "ID:00"),
        ("replyTo", "A@B@C"),
    ]:
        assert web.put("Q", **{name: value}).status == 400, name
    for properties in ("a", "a;1;number", "a;x;integer", 'a;"b', "a;1,a;2", "JMSType;x", "a b;1"):
        assert web.put("Q", headers={"ibm-mq-usr": properties}).status == 400, properties
    for query in ("wait=-1", "wait=600001", "wait=soon", "messageId=1", "correlationid=a"):
        assert web.get("Q", query).status == 400, query
    assert web.qmgr.depth("Q") == 0


def test_names_are_decoded_and_a_topic_has_levels(web):
    web.qmgr.mqsc("DEFINE QLOCAL('a/b%c')\nDEFINE SUB(S) TOPICSTR('sport/ice hockey') DEST('a/b%c')")
    topic = "/ibmmq/rest/v2/messaging/qmgr/QM1/topic/sport/ice%20hockey/message"
    assert (
        web.request(
            "POST", topic, "goal", {"Content-Type": "text/plain", "ibm-mq-md-persistence": "persistent"}
        ).status
        == 201
    )
    got = web.get("a/b%c")
    assert (got.text, got.headers["ibm-mq-md-persistence"]) == ("goal", "persistent")


def waiting_get(web, readers=1):
    connection = web.begin("DELETE", web.path("Q") + "?wait=600000")
    wait_until(lambda: web.qmgr.attribute("QLOCAL(Q)", "IPPROCS") == str(readers), "the get to wait")
    return connection


def test_a_get_waits_and_one_whose_client_has_gone_takes_nothing(web):
    assert web.get("Q", "wait=20").status == 204
    waiting_get(web).close()
    wait_until(lambda: web.qmgr.attribute("QLOCAL(Q)", "IPPROCS") == "0", "the get to end")
    waiting = waiting_get(web)
    web.put("Q", "at last")
    assert finish(waiting).text == "at last"


def test_a_stop_answers_waiting_gets(web):
    waiting = waiting_get(web)
    web.qmgr.stop("-w")
    assert finish(waiting).refusal == (503, 2161)
    web.serve()
    waiting = waiting_get(web)
    web.qmgr.stop("-i")
    assert finish(waiting).status == 204
    assert web.process.wait() == 0
