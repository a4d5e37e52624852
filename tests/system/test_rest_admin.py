"""MQSC and status over REST, and the routes that Tenace adds."""

import json
import re

from harness import ROOT

import mqi
from web import put_dead_letter


def as_text(web, command):
    return web.command({"type": "runCommand", "parameters": {"command": command}})


def as_json(web, command, qualifier, name=None, shown=None, **parameters):
    return web.command(
        {
            "type": "runCommandJSON",
            "command": command,
            "qualifier": qualifier,
            "name": name,
            "parameters": parameters,
            "responseParameters": shown,
        }
    )


def codes(reply):
    return (
        reply["overallCompletionCode"],
        reply["overallReasonCode"],
        reply["commandResponse"][0]["reasonCode"],
    )


def test_mqsc_as_text(web):
    assert codes(as_text(web, "DEFINE QLOCAL(Q2) DEFPSIST(YES)")) == (0, 0, 0)
    first, second = (
        each["text"][0] for each in as_text(web, "DISPLAY QLOCAL(Q*) DEFPSIST")["commandResponse"]
    )
    assert (
        re.fullmatch(r"AMQ8409I: .* QUEUE\(Q\) +TYPE\(QLOCAL\) +DEFPSIST\(NO\)", first)
        and "DEFPSIST(YES)" in second
    )
    assert codes(as_text(web, "DISPLAY QLOCAL(NONE)")) == (2, 3008, 2085)
    assert "AMQ8405I" in as_text(web, "DEFINE QLOCAL(X) DEFPSIT(YES)")["commandResponse"][0]["text"][0]
    for body in ({}, {"type": "runCommand"}, {"type": "runCommandJSON", "command": "a b"}, "{", "[]"):
        path = "/ibmmq/rest/v1/admin/action/qmgr/QM1/mqsc"
        assert web.request("POST", path, body, {"Content-Type": "application/json"}).status == 400


def test_mqsc_as_json_keeps_values_as_values(web):
    description = "it's') MAXDEPTH(1) DESCR('"
    attributes = {"descr": description, "defpsist": "yes", "maxdepth": 7, "share": "no", "trigger": "yes"}
    assert codes(as_json(web, "define", "qlocal", "low", replace="yes", **attributes)) == (0, 0, 0)
    [shown] = as_json(web, "DISPLAY", "ql", "low", list(attributes))["commandResponse"]
    assert shown["parameters"] == {
        "queue": "low",
        "type": "QLOCAL",
        "descr": description,
        "defpsist": "YES",
        "maxdepth": 7,
        "share": "NO",
        "trigger": "YES",
    }
    [match] = as_json(web, "display", "queue", "*", where="MAXDEPTH EQ 7")["commandResponse"]
    assert match["parameters"]["queue"] == "low"
    assert codes(as_json(web, "define", "qlocal", "low", replace="no"))[:2] == (2, 3008)

    as_json(web, "define", "namelist", "N", names=["a", "B"])
    assert as_json(web, "display", "namelist", "N", ["all"])["commandResponse"][0]["parameters"]["names"] == [
        "a",
        "B",
    ]
    assert codes(
        as_json(web, "define", "channel", "C", chltype="sdr", conname="127.0.0.1(1)", xmitq="X")
    ) == (0, 0, 0)
    assert as_json(web, "display", "qmgr")["commandResponse"][0]["parameters"]["qmname"] == "QM1"


def test_status(web):
    assert web.request("GET", "/ibmmq/rest/v2/admin/qmgr").json() == {
        "qmgr": [{"name": "QM1", "state": "running"}]
    }
    with mqi.connect("QM1"):
        [qmgr] = web.request("GET", "/ibmmq/rest/v3/admin/qmgr/QM1?status=*").json()["qmgr"]
    assert qmgr["status"]["connectionCount"] >= 1
    [installation] = web.request("GET", "/ibmmq/rest/v1/admin/installation").json()["installation"]
    assert installation["version"] in web.qmgr.home.run("tenace", "--version").stdout


def test_the_queue_resource_of_version_1(web):
    queues = "/ibmmq/rest/v1/admin/qmgr/QM1/queue"
    queue = {"name": "NEW", "applicationDefaults": {"messagePersistence": "persistent"}}
    assert web.request("POST", queues, queue).status == 201
    assert web.request("POST", queues + "?noReplace", queue).status == 400
    web.put("NEW")
    assert web.request("PATCH", queues + "/NEW", {"general": {"inhibitPut": True}}).status == 204
    assert web.request("PATCH", queues + "/NEW", {"general": {"colour": "red"}}).status == 400
    query = "?name=N*&attributes=general.inhibitPut,applicationDefaults.messagePersistence"
    query += "&status=status.currentDepth"
    assert web.request("GET", queues + query).json()["queue"] == [
        {**queue, "type": "local", "general": {"inhibitPut": True}, "status": {"currentDepth": 1}}
    ]
    assert web.request("DELETE", queues + "/NEW").refusal == (400, 2055)
    assert web.request("DELETE", queues + "/NEW?purge").status == 204
    assert (
        web.request("GET", queues + "/NEW").status
        == web.request("GET", queues.replace("v1", "v2")).status
        == 404
    )


def test_explain_gives_what_the_command_does(web):
    web.qmgr.mqsc("ALTER QLOCAL(Q) DEFPSIST(YES)\nDEFINE QALIAS(A) TARGET(Q)")
    explained = web.request("GET", "/tenace/v1/explain/A").json()
    assert (explained["persistent"], explained["decided_by"]["name"]) == (False, "A")
    assert explained == json.loads(web.qmgr.home.run("tenace", "explain", "QM1", "A", "--json").stdout)


def test_messages_are_paged_by_token(web):
    for text in "abc":
        web.put("Q", text)
    first = web.request("GET", "/tenace/v1/queues/Q/messages?limit=2").json()["messages"]
    rest = web.request("GET", f"/tenace/v1/queues/Q/messages?after={first[-1]['token']}").json()["messages"]
    assert [[message["text"] for message in page] for page in (first, rest)] == [["a", "b"], ["c"]]


def test_a_retry_that_fails_keeps_the_dead_letter_and_one_that_works_keeps_its_persistence(web):
    with mqi.connect("QM1") as conn:
        put_dead_letter(conn, "Q", "LATER", "transfer")
        [letter] = web.request("GET", "/tenace/v1/queues/Q/messages").json()["messages"]
        assert (letter["dead_letter"]["why"], letter["text"]) == ("the queue does not exist", "transfer")
        retry = f"/tenace/v1/queues/Q/messages/{letter['token']}/retry"
        assert web.request("POST", retry).refusal == (404, 2085)
        web.qmgr.mqsc("DEFINE QLOCAL(LATER) DEFPSIST(NO)")
        assert web.request("POST", retry).status == 204
        assert web.request("POST", retry).refusal == (404, 2033)
        assert [(message.text, message.md.Persistence) for message in conn.drain("LATER")] == [
            ("transfer", 1)
        ]


def test_the_openapi_description_has_every_route_and_no_other(web):
    description = web.request("GET", "/openapi.json", user=None).json()

    def shape(path):
        return re.sub(r"{.*?}", "{}", path.strip("/"))

    described = {
        (method.upper(), shape(path))
        for path, item in description["paths"].items()
        for method in item
        if method != "parameters"
    }
    rows = re.findall(r'{"([A-Z]+)",\s+"(.*?)",\s+(\w+)', (ROOT / "src/web/routes.cc").read_text())
    assert described == {
        (method, shape(path))
        for method, path, handler in rows
        if handler not in ("send_asset", "lead_to_console")
    }
    for kind, name in re.findall(r'"#/components/(\w+)/(\w+)"', json.dumps(description)):
        assert name in description["components"][kind]
