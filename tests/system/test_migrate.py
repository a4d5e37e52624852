"""tenace migrate, and the MQSC that comes from IBM MQ."""

import json
from pathlib import Path

import pytest

DUMPS = Path(__file__).parent / "dumps"
ESTATE = {
    "A": """ALTER QMGR CONNAUTH(' ')
DEFINE QLOCAL(PLAIN) DEFPSIST(YES)
DEFINE QLOCAL(SHARED) CLUSTER(BANK)
DEFINE QLOCAL(HOST) STGCLASS(DEFAULT)
DEFINE QLOCAL(B) USAGE(XMITQ)
DEFINE CHANNEL(A.B) CHLTYPE(SDR) XMITQ(B) CONNAME('b') COMPMSG(ZLIBFAST)
DEFINE CHANNEL(GUARDED) CHLTYPE(SVRCONN) SCYEXIT('guard(check)')
DEFINE CHANNEL(TO.A) CHLTYPE(CLUSRCVR) CLUSTER(BANK)
DEFINE QLOCAL(TYPO) MAXDPETH(5)
ALTER QLOCAL(ABSENT) PUT(DISABLED)
SET CHLAUTH(GUARDED) TYPE(BLOCKUSER) USERLIST('nobody')
DEFINE STGCLASS(X) PSID(1)
""",
    "B": "ALTER QMGR CONNAUTH(' ')\nDEFINE CHANNEL(A.B) CHLTYPE(RCVR)\n",
}


def migrate(home, *words):
    return home.run("tenace", "migrate", "--mqsc", *words, check=False, cwd=home.path)


def test_each_object_gets_a_verdict_and_each_obstacle_a_cure(home):
    for name, script in ESTATE.items():
        (home.path / f"{name}.mqsc").write_text(script)
    result = migrate(home, "A.mqsc", "B.mqsc", "--json")
    objects = {(each["qmgr"], each["object"]): each for each in json.loads(result.stdout)["objects"]}
    verdicts = {name: each["verdict"] for (qmgr, name), each in objects.items() if qmgr == "A"}
    works, differs = (
        ["QMGR(A)", "QLOCAL(PLAIN)", "QLOCAL(SHARED)", "QLOCAL(B)", "CHLAUTH(GUARDED)"],
        ["QLOCAL(HOST)", "CHANNEL(A.B)", "CHANNEL(TO.A)"],
    )
    stays = ["CHANNEL(GUARDED)", "QLOCAL(TYPO)", "QLOCAL(ABSENT)"]
    assert verdicts == {
        **dict.fromkeys(works, "works"),
        **dict.fromkeys(differs, "differs"),
        **dict.fromkeys([*stays, "COMMAND(A.mqsc:12)"], "stays"),
    }
    assert all(obstacle["cure"] for each in objects.values() for obstacle in each["obstacles"])
    assert "tenace bridge A B --send B" in objects["A", "CHANNEL(A.B)"]["obstacles"][-1]["cure"]
    assert "tenace bridge B A --receive B" in objects["B", "CHANNEL(A.B)"]["obstacles"][-1]["cure"]
    text = migrate(home, "A.mqsc").stdout
    assert "A QLOCAL(TYPO)  A.mqsc:9" in text and "Did you mean MAXDEPTH?" in text
    runs = (["A.mqsc"], ["A.mqsc", "--fail-on=never"], ["B.mqsc"], ["B.mqsc", "--fail-on=differs"], ["none"])
    assert [migrate(home, *words).returncode for words in runs] == [1, 0, 0, 1, 2]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('*.bank.example') USERSRC(CHANNEL)", "admits nobody"),
        ("DEFINE CHANNEL(OLD) CHLTYPE(SVRCONN) SSLCIPH(TLS_RSA_WITH_3DES_EDE_CBC_SHA)", "refuses every"),
        ("DEFINE CHANNEL(IN) CHLTYPE(RCVR) MCAUSER('limited')", "held to its MCAUSER"),
        ("DEFINE CHANNEL(OUT) CHLTYPE(SDR) XMITQ(B) CONNAME('b') CONVERT(YES)", "would not convert"),
    ],
)
def test_what_loads_but_would_not_work_is_an_obstacle(home, command, cause):
    (home.path / "A.mqsc").write_text(command + "\n")
    assert cause in migrate(home, "A.mqsc", "--json").stdout


def test_the_default_objects_of_a_dump_are_no_obstacle(home):
    report = json.loads(migrate(home, DUMPS / "default.mqsc", "--json").stdout)
    assert report["summary"]["stays"] == 0
    assert not [each for each in report["objects"] if "SYSTEM." in each["object"]]


def test_what_is_valid_in_version_9_is_no_syntax_error(qmgr):
    output = qmgr.mqsc(
        "DEFINE CHANNEL('SYSTEM.DEF.SENDER') CHLTYPE(SDR) TRPTYPE(TCP) XMITQ(' ') REPLACE\n"
        "DEFINE CHANNEL('SYSTEM.DEF.CLNTCONN') CHLTYPE(CLNTCONN) TRPTYPE(TCP) REPLACE\n"
        "DEFINE LISTENER('SYSTEM.DEFAULT.LISTENER.LU62') TRPTYPE(LU62) TPNAME(' ') REPLACE\n"
        "DEFINE LISTENER(N) TRPTYPE(NETBIOS) LOCLNAME(' ') ADAPTER(0) COMMANDS(0) SESSIONS(0) NTBNAMES(0)\n"
        "DEFINE LISTENER(S) TRPTYPE(SPX) SOCKET(0) BACKLOG(0)\n"
        "DEFINE QLOCAL(Q) QSGDISP(QMGR) CMDSCOPE(' ')\nSTART CHINIT"
    )
    assert "QSGDISP is for z/OS" in output
    output = qmgr.mqsc(
        "START LISTENER(N)\nREFRESH CLUSTER(*) REPOS(YES)\nDEFINE STGCLASS(X) PSID(1)\n"
        "DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(Q)",
        check=False,
    )
    assert "No commands have a syntax error" in output and "4 valid MQSC commands could not" in output
    assert "only TRPTYPE(TCP)" in output and "needs CONNAME" in output


@pytest.mark.parametrize(
    "script",
    [
        "DEFINE QALIAS(PAY) TARGET(FAR) CLUSTER(BANK)",
        "DEFINE QREMOTE(PAY) RNAME(Q) RQMNAME(FAR) CLUSTER(BANK)",
    ],
)
def test_the_audits_advice_never_hides_a_clusters_queue(qmgr, script):
    qmgr.mqsc(script)
    report = json.loads(qmgr.home.run("tenace", "audit", "QM1", "--json", check=False).stdout)
    (fix,) = (finding["fix"] for finding in report["findings"] if finding["rule"] == "unresolved-route")
    assert "cluster" in fix and "No MQSC commands read" in qmgr.mqsc(fix)


def test_a_name_that_a_cluster_may_have_is_not_called_broken(qmgr):
    qmgr.mqsc("DEFINE QALIAS(PAY) TARGET(FAR)\nDEFINE CHANNEL(TO.ME) CHLTYPE(CLUSRCVR) CLUSTER(BANK)")
    report = qmgr.home.run("tenace", "audit", "QM1", check=False).stdout
    assert "may be in a cluster of QM1" in report and "unresolved-route" not in report
