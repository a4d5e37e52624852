"""Joining and leaving a cluster, its commands, and whom it believes."""

import json
import tempfile
from collections import Counter

import pcf
import pytest
from certificates import Authority
from clustering import Cluster, rows, waiting
from estate import await_messages
from harness import BUILD, ROOT, Home, free_port, wait_until

import mqi
from mqi import mq
from web import Web


def members(qmgr):
    return [row["CLUSQMGR"] for row in rows(qmgr, "DISPLAY CLUSQMGR(*)")]


def test_a_member_knows_the_repositories_and_the_names_that_it_uses(cluster):
    s = cluster.s
    cluster.add_repository("FR2")
    wait_until(lambda: members(s) == ["FR", "FR2", "S"] and "the full repository FR2" in s.log())
    cluster.repository.kill()
    cluster.shares(s, "Q", cluster.hosts, 2)
    shown = rows(s, "DISPLAY CLUSQMGR(*) DEFTYPE QMTYPE")
    assert [(row["CLUSQMGR"], row["DEFTYPE"], row["QMTYPE"]) for row in shown] == [
        ("A", "CLUSSDRA", "NORMAL"),
        ("B", "CLUSSDRA", "NORMAL"),
        ("FR", "CLUSSDRB", "REPOS"),
        ("FR2", "CLUSSDRA", "REPOS"),
        ("S", "CLUSRCVR", "NORMAL"),
    ]
    for command in ("QCLUSTER(*) CLUSQT", "QUEUE(Q) TYPE(QCLUSTER) ALL", "QUEUE(Q) CLUSINFO"):
        assert [(row["CLUSQMGR"], row["CLUSQT"]) for row in rows(s, f"DISPLAY {command}")] == [
            ("A", "QLOCAL"),
            ("B", "QLOCAL"),
        ]
    assert "C.A" not in s.mqsc("DISPLAY CHANNEL(*)") + s.home.run("dmpmqcfg", "-m", "S").stdout
    assert "C.A" not in s.home.run("tenace", "history", "S").stdout


def test_the_pcf_twins(cluster):
    in_c = {mq.MQCA_CLUSTER_NAME: "C"}
    with mqi.connect("A") as at_a, mqi.connect("FR") as at_fr:
        a, repository = pcf.Agent(at_a), pcf.Agent(at_fr)

        def suspended():
            [member] = repository(mq.MQCMD_INQUIRE_CLUSTER_Q_MGR, {mq.MQCA_CLUSTER_Q_MGR_NAME: "A"})
            return member[mq.MQIACF_SUSPEND]

        a(mq.MQCMD_SUSPEND_Q_MGR_CLUSTER, in_c | {mq.MQIACF_MODE: mq.MQMODE_FORCE})
        wait_until(suspended)
        assert cluster.a.attribute("CHSTATUS(C.A)", "STATUS") == "STOPPED"
        a(mq.MQCMD_RESUME_Q_MGR_CLUSTER, in_c)
        wait_until(lambda: not suspended())
        assert cluster.a.attribute("CHSTATUS(C.A)", "STATUS") is None
        a(mq.MQCMD_REFRESH_CLUSTER, in_c | {mq.MQIACF_REFRESH_REPOSITORY: 1})
        with mqi.fails(mq.MQRCCF_REPOS_VALUE_ERROR):
            repository(mq.MQCMD_REFRESH_CLUSTER, in_c | {mq.MQIACF_REFRESH_REPOSITORY: 1})
        removal = {
            mq.MQCA_Q_MGR_NAME: "B",
            mq.MQIACF_ACTION: mq.MQACT_FORCE_REMOVE,
            mq.MQIACF_REMOVE_QUEUES: 1,
        }
        with mqi.fails(mq.MQRCCF_COMMAND_FAILED):
            a(mq.MQCMD_RESET_CLUSTER, in_c | removal)
        repository(mq.MQCMD_RESET_CLUSTER, in_c | removal)
        shared = repository(mq.MQCMD_INQUIRE_Q, {mq.MQCA_Q_NAME: "*", mq.MQIA_Q_TYPE: mq.MQQT_CLUSTER})
        assert [queue[mq.MQCA_CLUSTER_Q_MGR_NAME] for queue in shared] == ["A"]
    assert "SUSPEND" in cluster.a.home.run("tenace", "history", "A").stdout


def test_leaving_removal_and_return(cluster):
    a, b, s, repository = cluster.a, cluster.b, cluster.s, cluster.repository
    cluster.shares(s, "Q", cluster.hosts, 2)
    a.mqsc("ALTER CHANNEL(C.A) CHLTYPE(CLUSRCVR) CLUSTER(' ')")
    a.wait_for_log("has left cluster C")
    wait_until(lambda: members(s) == ["B", "FR", "S"])
    assert cluster.shares(s, "Q", cluster.hosts, 2) == [0, 2]

    repository.mqsc("RESET CLUSTER(C) QMNAME(B) ACTION(FORCEREMOVE)")
    b.wait_for_log("REFRESH CLUSTER('C')")
    b.restart()
    assert members(repository) == ["FR", "S"]
    b.mqsc("REFRESH CLUSTER(C)")
    wait_until(lambda: len(rows(s, "DISPLAY QCLUSTER(Q)")) == 1 and "B" in members(s))
    assert cluster.shares(s, "Q", cluster.hosts, 2) == [0, 2]


def test_a_member_that_is_made_again_waits_for_a_reset_and_then_gets_what_was_bound(cluster, home):
    s = cluster.s
    cluster.shares(s, "Q", cluster.hosts, 2)
    wait_until(lambda: waiting(s) == 0)
    old_id = cluster.a.attribute("QMGR", "QMID")
    cluster.a.stop()
    with mqi.connect("S") as conn:
        conn.put("Q", "bound", qmgr="A", Persistence=1)

    def made_again():
        home.run("dltmqm", "A")
        again = home.create("A")
        return again if again.attribute("QMGR", "QMID") != old_id else again.stop() and None

    again = wait_until(made_again, "a QMID of another second")
    again.port = again.listen(secure=True)
    cluster.add(again, script="DEFINE QLOCAL(Q) CLUSTER(C)", wait=False)
    again.wait_for_log("another queue manager named A")
    cluster.repository.mqsc(f"RESET CLUSTER(C) QMID('{old_id}') ACTION(FORCEREMOVE) QUEUES(YES)")
    assert await_messages(again, "Q", 1)[0].text == "bound"


def test_joining_needs_a_rule_and_a_member_reaches_no_command_queue(cluster, home):
    repository = cluster.repository
    with mqi.connect("S") as conn:
        conn.put("SYSTEM.ADMIN.COMMAND.QUEUE", "DEFINE QLOCAL(X)", qmgr="A", Persistence=1)
    [dead] = await_messages(cluster.a, "SYSTEM.DEAD.LETTER.QUEUE", 1)
    assert mq.MQDLH.from_buffer_copy(dead.data).Reason == mq.MQRC_NOT_AUTHORIZED

    repository.mqsc("SET CHLAUTH('C.*') TYPE(ADDRESSMAP) ADDRESS('127.*') ACTION(REMOVE)")
    stranger = cluster.add("X", wait=False)
    repository.wait_for_log("no CHLAUTH rule admits it")
    assert "X" not in members(repository) and members(stranger)[0].startswith("SYSTEM.TEMPQMGR.")


def test_a_member_cannot_take_anothers_channel_or_pose_as_a_repository(cluster):
    rogue = cluster.add("X", script="ALTER QMGR REPOS(C)")
    wait_until(lambda: "X" in members(cluster.s))
    cluster.settle(cluster.s)
    assert cluster.s.attribute("CHSTATUS(C.X)", "STATUS") is None
    rogue.mqsc(f"DEFINE CHANNEL(C.A) CHLTYPE(CLUSRCVR) CLUSTER(C) CONNAME('127.0.0.1({rogue.port})')")
    rogue.wait_for_log("A already has a cluster receiver named C.A")
    assert cluster.shares(cluster.s, "Q", cluster.hosts, 2) == [1, 1]


def test_certificates_admit_members_and_tie_each_to_its_name(home):
    authority, cluster = Authority(home.path, "bank"), Cluster(home)
    for name in ("FR", "A"):
        qmgr = cluster.create(name)
        qmgr.mqsc(f"ALTER QMGR SSLKEYR('{authority.issue(name)}')")
        cluster.members.append(qmgr)
    repository, a = cluster.members
    for qmgr in cluster.members:
        qmgr.mqsc(f"{cluster.definition(qmgr, 'CLUSRCVR')} SSLCIPH(ANY)")
    repository.mqsc("ALTER QMGR REPOS(C)")
    a.mqsc(f"DEFINE QLOCAL(Q) CLUSTER(C)\n{cluster.definition(repository, 'CLUSSDR')} SSLCIPH(ANY)")
    a.wait_for_log("in touch")
    assert cluster.shares(repository, "Q", [a], 1) == [1]
    assert repository.attribute("CHSTATUS(C.A)", "SECPROT") == "TLSV13"
    a.mqsc(f"ALTER QMGR SSLKEYR('{authority.issue('OTHER')}')")
    a.restart()
    repository.wait_for_log("A joined with a certificate of another subject")


def test_metrics_and_the_rest_view(cluster):
    cluster.shares(cluster.s, "Q", cluster.hosts, 2)
    cluster.s.stop()
    cluster.a.kill()
    site = Web(cluster.s).serve()
    site.add_user("admin", "mqm")
    assert site.put("Q@A", persistence="persistent").status == 201
    expected = [
        'cluster_member_state{qmgr="S",cluster="C",member="A",channel="C.A",state="RETRYING"} 1',
        'cluster_repository_in_touch{qmgr="S",cluster="C"} 1',
        'cluster_waiting_messages{qmgr="S",channel="C.A"} 1',
    ]
    wait_until(lambda: all(line in site.request("GET", "/metrics").text for line in expected))
    [view] = site.request("GET", "/tenace/v1/clusters").json()["clusters"]
    assert [(one["name"], one["waiting"]) for one in view["members"]] == [
        ("A", 1),
        ("B", 0),
        ("FR", 0),
        ("S", 0),
    ]
    assert [one["member"] for one in view["instances"]] == ["A", "B"]


@pytest.mark.parametrize(
    ("stanza", "complaint"),
    [
        ("AutoCluster:\nClusterName=U", "needs Type=Uniform"),
        ("AutoCluster:\nType=Uniform\nClusterName=U\nRepository1Name=A", "two different repositories"),
        ("AutoCluster:\nType=Uniform\nCluster=U", "no setting 'Cluster'"),
        ("AutoConfig:\nIniConfig=missing.ini", "missing.ini"),
    ],
)
def test_a_bad_stanza_names_its_fault(home, stanza, complaint):
    qmgr = home.create(start=False)
    (qmgr.folder / "qm.ini").write_text(stanza)
    started = home.run("strmqm", "QM1", check=False)
    assert started.returncode != 0 and complaint in started.stdout + started.stderr


def test_one_script_makes_a_uniform_cluster_and_clients_spread_over_it(home, monkeypatch):
    ports = {f"U{number}": free_port() for number in (1, 2, 3)}
    ini, script, table = (home.path / name for name in ("uniform.ini", "uniform.mqsc", "table.json"))
    repositories = "".join(
        f"Repository{n}Name=U{n}\r\nrepository{n}conname = 127.0.0.1({ports[f'U{n}']})\r\n" for n in "12"
    )
    ini.write_text(
        f"\ufeffAutoCluster:\r\ntype=uniform\r\nClusterName=UNI\r\n{repositories}Variables:\r\nQUEUE=WORK\r\n"
    )
    script.write_text("""ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' ')
DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT(+PORT+) CONTROL(QMGR) REPLACE
START LISTENER(L) IGNSTATE(YES)
DEFINE CHANNEL('+AUTOCL+_+QMNAME+') CHLTYPE(CLUSRCVR) CLUSTER('+AUTOCL+') CONNAME('127.0.0.1(+PORT+)') REPLACE
DEFINE CHANNEL(APP) CHLTYPE(SVRCONN) REPLACE
DEFINE QLOCAL(+QUEUE+) CLUSTER('+AUTOCL+') REPLACE""")
    qmgrs = [
        home.create(name, "-ii", ini, "-ic", script, "-iv", f"PORT={port}") for name, port in ports.items()
    ]
    qmgrs[0].restart(kill=True)
    for qmgr in qmgrs:
        wait_until(lambda qmgr=qmgr: len(rows(qmgr, "DISPLAY QCLUSTER(WORK)")) == 3, qmgr.name)
        assert (qmgr.attribute("QMSTATUS", "UNICLUS"), "TEN5010" in qmgr.log()) == ("UNI", False)

    def reached(affinity):
        entries = [
            {
                "name": "APP",
                "clientConnection": {
                    "queueManager": "ANY",
                    "connection": [{"host": "127.0.0.1", "port": port}],
                },
                "connectionManagement": {"clientWeight": weight, "affinity": affinity},
            }
            for port, weight in zip(ports.values(), (1, 9, 9), strict=True)
        ]
        table.write_text(json.dumps({"channel": entries}))
        names = Counter()
        for _ in range(200):
            with mqi.connect("*ANY") as conn:
                names[conn.open("WORK").od.ResolvedQMgrName] += 1
        return names

    monkeypatch.setenv("MQCCDTURL", str(table))
    spread = reached("none")
    assert spread["U1"] < min(spread["U2"], spread["U3"]) and len(reached("preferred")) == 1


def test_the_example(home):
    port = wait_until(lambda: (first := free_port()) == free_port() - 1 == free_port() - 2 and first)
    settings = {"TENACE_BUILD": str(BUILD), "TMPDIR": str(home.path), "FIRST_PORT": str(port)}
    shown = home.run(ROOT / "examples/cluster/start.sh", "--once", env=settings)
    spread, moved = shown.stdout.split("\n== ")[-2:]
    assert "QM1: 2, QM2: 2, QM3: 2" in spread and "QM1: 3, QM2: 3" in moved
    assert list(home.path.iterdir()) == []


def test_a_namesake_is_refused_before_it_can_disturb_the_members_channel(cluster, home):
    repository = cluster.repository
    repository.mqsc("DEFINE QLOCAL(HERE) DEFPSIST(YES)")
    elsewhere = Home(tempfile.mkdtemp(dir=home.path))

    def made_later():
        copy = elsewhere.create("S")
        if copy.attribute("QMGR", "QMID") != cluster.s.attribute("QMGR", "QMID"):
            return copy
        copy.stop()
        elsewhere.run("dltmqm", "S")

    with mqi.connect("S") as conn:
        conn.put("HERE", "before", qmgr=repository.name, Persistence=1)
        await_messages(repository, "HERE", 1)
        try:
            copy = wait_until(made_later, "a QMID of another second")
            copy.mqsc("DEFINE CHANNEL(C.COPY) CHLTYPE(CLUSRCVR) CLUSTER(C) CONNAME('127.0.0.1(1)')")
            copy.mqsc(cluster.definition(repository, "CLUSSDR"))
            copy.wait_for_log("another queue manager named S")
        finally:
            elsewhere.close()
        conn.put("HERE", "after", qmgr=repository.name, Persistence=1)
    assert await_messages(repository, "HERE", 1)[0].text == "after"


def test_the_audit_finds_a_mistyped_cluster(cluster):
    cluster.a.mqsc("DEFINE QLOCAL(LOST) CLUSTER('c')\nDEFINE QLOCAL(FOUND) CLUSTER(C)")
    report = json.loads(cluster.a.home.run("tenace", "audit", "A", "--json", check=False).stdout)
    assert [one["object"] for one in report["findings"] if one["rule"] == "cluster-not-joined"] == ["LOST"]
