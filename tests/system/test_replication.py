"""Replicated groups, as an operator and a program see them."""

import json
import os
import re
import signal
import socket
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial

import pcf
import pytest
from certificates import Authority
from harness import PATIENCE, Home, QueueManager, free_port, wait_until
from replicas import STARTED_AS_REPLICA, fields
from test_mqi_clients import table_row
from test_real_disks import loop_disk

import mqi
from web import Web, tool

RECONNECT = mqi.MQCNO_HANDLE_SHARE_BLOCK | mqi.MQCNO_RECONNECT_Q_MGR
LONG = 32 << 20  # More than the sockets hold.


def put(group, *texts, persistence=1):
    with group.connect() as conn:
        for text in texts:
            conn.put("Q", text, Persistence=persistence)


def drain(group):
    with group.connect() as conn:
        return [message.text for message in conn.drain("Q")]


def refusal(member, *command, code=1):
    result = member.run(*command, check=False)
    assert result.returncode == code, result.stdout + result.stderr
    return result.stdout + result.stderr


def test_all_that_is_durable_outlives_the_disk_of_each_leader(group):
    first = group.active()
    first.mqsc("DEFINE SUB(S) TOPICSTR('pay') DEST(Q)\nDEFINE CHANNEL(IN) CHLTYPE(RCVR)\nSTOP CHANNEL(IN)")
    first.home.run("tenace", "user", "add", "QM1", "alice", "--password-stdin", input="secret")
    identity = first.attribute("QMGR", "QMID")
    for turn in range(3):
        put(group, f"transfer {turn}")
        active = group.settled()
        active.lose_disk()
        group.active()
        active.create().start()
    active = group.settled()
    assert drain(group) == ["transfer 0", "transfer 1", "transfer 2"]
    assert active.attribute("QMGR", "QMID") == identity
    assert active.attribute("SUB(S)", "DEST") == "Q"
    assert active.attribute("CHSTATUS(IN)", "STATUS") == "STOPPED"
    assert "alice" in active.run("tenace", "user", "list").stdout


@pytest.mark.parametrize("planned", [True, False])
def test_a_failover_purges_what_is_not_persistent_and_says_so(group, planned):
    active, replicas = group.active(), group.replicas()
    active.mqsc("ALTER QLOCAL(Q) NPMCLASS(HIGH)")
    put(group, "transfer")
    put(group, "enquiry", "enquiry", persistence=0)
    assert active.status()["lost_by_clean_stop"] == 2
    if planned:
        assert "This stop drops 2 non-persistent messages: 2 on Q." in active.run("endmqm", "-s").stdout
        assert active.state() == "Ended immediately"
    else:
        for replica in replicas:
            counts = replica.folder / "status.json"
            wait_until(
                lambda counts=counts: '"non_persistent":2' in counts.read_text(), "the count to arrive"
            )
        active.kill()
    report = "Queue Q: 1 persistent message recovered, 2 non-persistent messages purged"
    assert report + ("." if planned else " (last known count).") in group.active().log()
    assert drain(group) == ["transfer"]
    if planned:
        for replica in replicas:
            replica.wait_for_log(f"Instance {active.instance} has ended.")
            assert f"no link to instance {active.instance}" not in replica.log().partition("has ended.")[2]


def test_every_view_tells_roles_and_quorum(group):
    active, (replica, stopped) = group.active(), group.replicas()
    assert replica.run("dspmq", "-n", "-m").stdout.split() == ["QMNAME(QM1)", "STATUS(REPLICA)"]
    wait_until(lambda: replica.view()[0]["QUORUM"] == "3/3", "the replica's view")
    own = {"ROLE": "Replica", "INSTANCE": replica.instance, "INSYNC": "yes"}
    assert own.items() <= replica.view()[0].items()
    assert replica.status()["group"]["active"] == active.instance
    assert "is a replica" in refusal(replica, "runmqsc", code=20)

    stopped.run("endmqm", "-x")
    assert {"ROLE": "Unknown", "INSYNC": "no", "QUORUM": "0/3"}.items() <= stopped.view()[0].items()
    lines = {line["INSTANCE"]: line for line in group.settled(2).view()[1:]}
    shown = ("ROLE", "REPLADDR", "CONNACTV", "INSYNC", "BACKLOG", "CONNINST", "HASTATUS")
    assert [
        " ".join(lines[member.instance][name] for name in shown) for member in (active, replica, stopped)
    ] == [
        "Active 127.0.0.1 yes yes 0 yes Normal",
        "Replica 127.0.0.1 yes yes 0 yes Normal",
        "Unknown 127.0.0.1 no no Unknown no Disconnected",
    ]
    assert "The loss of one more instance would stop" in active.run("tenace", "status").stdout
    assert [active.attribute("QMSTATUS", name) for name in ("INSTANCE", "QUORUM")] == [active.instance, "2/3"]
    lagging = fields(active.mqsc("DISPLAY QMSTATUS TYPE(NATIVEHA) WHERE(INSYNC EQ NO)").partition("AMQ")[2])
    assert (lagging["INSTANCE"], lagging["HASTATUS"]) == (stopped.instance, "DISCONNECTED")
    with group.connect() as conn:
        inquire = pcf.Agent(conn)
        [whole] = inquire(mqi.MQCMD_INQUIRE_Q_MGR_STATUS)
        each = inquire(mqi.MQCMD_INQUIRE_Q_MGR_STATUS, {mqi.MQIACF_Q_MGR_STATUS_INFO_TYPE: 1447})
    assert (whole[1461], whole[1462]) == (2, 3)
    assert {one[3211].strip(): one[1460] for one in each} == {
        active.instance: 1,
        replica.instance: 2,
        stopped.instance: 0,
    }
    explained = " ".join(active.home.run("tenace", "explain", "QM1", "Q").stdout.split())
    assert "synced on 2 of 3 instances before the put returns; 2 are in sync now" in explained

    assert "is a replica" in refusal(replica, "endmqm", "-s", code=77)
    assert "is the active one" in refusal(active, "endmqm", "-x", code=90)
    assert "too few others" in refusal(active, "endmqm", "-s", code=79)
    assert "too few others" in refusal(replica, "endmqm", "-x", code=90)
    assert "only through its active instance" in refusal(stopped, "strmqm", "-c", code=40)


def test_a_lone_queue_manager_says_that_it_has_one_copy(qmgr):
    assert "ROLE(Not configured)" in qmgr.home.run("dspmq", "-o", "nativeha").stdout
    assert "not an instance of a replicated group" in qmgr.mqsc(
        "DISPLAY QMSTATUS TYPE(NATIVEHA)", check=False
    )
    assert "has 1 copy" in qmgr.home.run("tenace", "explain", "QM1", "SYSTEM.DEFAULT.LOCAL.QUEUE").stdout


def test_a_leader_without_a_majority_acknowledges_nothing_and_stands_down(group):
    active, replicas = group.active(), group.replicas()
    with group.connect() as plain, group.connect(options=RECONNECT) as lasting, ThreadPoolExecutor() as pool:
        queues = [conn.open("Q") for conn in (plain, lasting)]
        for replica in replicas:
            os.kill(replica.pid, signal.SIGSTOP)
        puts = [pool.submit(queue.put, "in doubt", Persistence=1) for queue in queues]
        wait_until(lambda: active.state() == "Replica", "the leader to stand down")
        with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
            puts[0].result()
        with mqi.fails(mqi.MQRC_HOST_NOT_AVAILABLE):
            group.connect()
        for replica in replicas:
            os.kill(replica.pid, signal.SIGCONT)
        with mqi.fails(mqi.MQRC_CALL_INTERRUPTED):
            puts[1].result()
        queues[1].put("after", Persistence=1)
    assert drain(group) in [["in doubt"] * count + ["after"] for count in range(3)]


def test_a_group_is_restarted_one_member_at_a_time_under_a_client(group):
    with group.connect(options=RECONNECT) as conn, conn.open("Q") as queue:
        for member in [*group.replicas(), group.active()]:
            member.run("endmqm", "-s" if member is group.active() else "-x")
            queue.put(member.instance, Persistence=1)
            member.start()
            group.settled()
    assert sorted(drain(group)) == ["a", "b", "c"]


def test_the_commands_of_ibms_container_stop_and_start_an_instance(group):
    active = group.active()
    with group.connect(options=RECONNECT) as conn, conn.open("Q") as queue, ThreadPoolExecutor() as pool:
        waiting = pool.submit(queue.get, options=mqi.MQGMO_FAIL_IF_QUIESCING, wait_ms=PATIENCE * 1000)
        active.run("endmqm", "-w", "-r", "-tp", "3600")
        group.active()
        put(group, "after")
        assert waiting.result().text == "after"
    assert active.run("strmqm", "-x", check=False).returncode == STARTED_AS_REPLICA
    assert group.settled() is not active


def test_five_instances_outlive_two(new_group):
    group = new_group(instances="abcde").start("-c", "made by crtmqm").listen()
    assert group.active().attribute("QMGR", "DESCR") == "made by crtmqm"
    group.active().mqsc("DEFINE QLOCAL(Q)")
    for text in ("one", "two"):
        put(group, text)
        group.active().kill()
        group.active()
    assert drain(group) == ["one", "two"]


def test_a_dead_member_is_replaced_at_a_new_address_with_no_restart(group):
    put(group, "transfer")
    active, dead = group.active(), group.replicas()[-1]
    dead.lose_disk()
    group.addresses[dead.instance] = f"127.0.0.1({free_port()})"
    dead.create().start()
    for member in group:
        member.configure()
    assert group.settled() is active
    active.kill()
    group.active()
    assert drain(group) == ["transfer"]


def test_a_queue_manager_becomes_a_group_and_leaves_it_again(new_group):
    group = new_group()
    old, *others = reversed(group.members)
    old.run("crtmqm")
    QueueManager.start(old).mqsc("DEFINE QLOCAL(Q)")
    put(group.listen(), "from before")
    identity = old.attribute("QMGR", "QMID")
    assert "is running" in refusal(old, "tenace", "group", "convert")
    old.kill()
    assert "names no group" in refusal(old, "tenace", "group", "convert")
    assert "tenace group convert" in refusal(old.configure(), "strmqm", code=71)
    old.run("tenace", "group", "convert")
    old.start()
    for member in others:
        member.create().start()
    group.settled()
    old.kill()
    assert group.active().attribute("QMGR", "QMID") == identity
    put(group, "from the group")
    assert "already" in refusal(old, "tenace", "group", "convert")
    old.ini.unlink()
    assert "qm.ini" in refusal(old, "strmqm", code=71)

    last = group.active()
    for member in others:
        member.stop()
    last.run("tenace", "group", "leave", "--accept-loss")
    QueueManager.start(last)
    assert drain(group) == ["from before", "from the group"]


def test_a_lost_majority_needs_an_operator_and_the_old_group_is_then_refused(group):
    put(group, "transfer")
    survivor, (lost, stale) = group.active(), group.replicas()
    stale.kill()
    lost.lose_disk()
    wait_until(lambda: survivor.state() == "Replica", "the leader to stand down")
    lost.create().start()
    lost.wait_for_log("This instance waits")
    assert "No instance is active" in survivor.run("tenace", "status").stdout

    survivor.stop()
    assert "messages that were put may be missing" in refusal(survivor, "tenace", "group", "recover")
    survivor.run("tenace", "group", "recover", "--accept-loss")
    survivor.start()
    stale.start().wait_for_log("another group")
    stale.stop()
    stale.run("tenace", "group", "rejoin", "--discard")
    stale.start()
    group.settled()
    assert drain(group) == ["transfer"]


def test_a_member_with_a_damaged_store_repairs_itself(group):
    put(group, *(f"transfer {number}" for number in range(20)))
    damaged = group.replicas()[0]
    wait_until(lambda: all(line["BACKLOG"] == "0" for line in group.active().view()[1:]), "the copies")
    damaged.run("endmqm", "-x")
    [file] = [path for path in (damaged.folder / "store").iterdir() if b"transfer 7" in path.read_bytes()]
    file.write_bytes(file.read_bytes().replace(b"transfer 7", b"transfer X"))
    damaged.start()
    make_active(group, damaged)
    assert drain(group) == [f"transfer {number}" for number in range(20)]


def make_active(group, member):
    while (active := group.settled()) is not member:
        active.run("endmqm", "-s")
        active.start()


def test_a_groups_backup_is_restored_as_a_lone_queue_manager(home, group):
    put(group, "transfer")
    copy = home.path / "copy"
    replica = group.replicas()[0]
    assert "is a replica" in replica.home.run("tenace", "backup", "QM1", copy, check=False).stderr
    group.active().home.run("tenace", "backup", "QM1", copy)
    replica.run("endmqm", "-x")
    assert replica.run("tenace", "verify").stdout.startswith("The store is sound")
    home.run("tenace", "restore", "QM1", copy)
    home.run("strmqm", "-ns", "QM1")
    assert "transfer" in home.run("tenace", "get", "QM1", "Q").stdout


@pytest.mark.parametrize("trouble", ["stopped replica", "full replica", "full leader"])
def test_one_member_in_trouble_does_not_stop_the_others(new_group, trouble):
    """More passes through than the leader keeps in memory for a member that is behind."""
    group, body = new_group(), b"x" * (1 << 20)
    weak = group.members[0]
    with loop_disk(weak.home, 256) as disk:
        group.start().listen().active().mqsc("DEFINE QLOCAL(Q)")
        make_active(group, weak if trouble == "full leader" else group.members[1])
        if trouble == "stopped replica":
            os.kill(weak.pid, signal.SIGSTOP)
        else:
            disk.fill()
        with (
            group.connect(options=RECONNECT) as conn,
            conn.open("Q", mqi.MQOO_OUTPUT | mqi.MQOO_INQUIRE) as queue,
        ):

            def put_up_to(depth):
                with suppress(mqi.MQError):  # A full leader refuses, and then hands over.
                    if queue.inquire(mqi.MQIA_CURRENT_Q_DEPTH) < depth:
                        queue.put(body, Persistence=1)
                    return True

            for depth in range(1, 49):
                wait_until(partial(put_up_to, depth), "a put")
        if trouble == "stopped replica":
            os.kill(weak.pid, signal.SIGCONT)
        else:
            assert group.active().view()[1]["HASTATUS"] == "Disk full"
            (disk.folder / "filler").unlink()
        make_active(group, weak)
        with group.connect() as conn:
            assert [message.data for message in conn.drain("Q")] == [body] * 48


def test_a_channel_table_leads_to_the_next_instance(group, tmp_path, monkeypatch):
    rows = [
        table_row("QM1", port, "APP", connectionManagement={"defaultReconnect": "yes"})
        for port in (free_port(), group.port)
    ]
    (tmp_path / "table.json").write_text(json.dumps({"channel": rows}))
    monkeypatch.setenv("MQCCDTURL", str(tmp_path / "table.json"))
    with mqi.connect("QM1", options=mqi.MQCNO_CLIENT_BINDING) as conn, conn.open("Q") as queue:
        queue.put("transfer", Persistence=1)
        group.active().kill()
        assert queue.get().text == "transfer"


def test_links_beyond_loopback_need_keys(new_group):
    [member, *_] = new_group(addresses={name: f"192.0.2.{number}" for number, name in enumerate("abc", 1)})
    member.run("crtmqm", "-lr", "a")
    assert "three or five members" in refusal(member, "strmqm", code=71)
    assert "the links need TLS" in refusal(member.configure(), "strmqm", code=71)
    member.settings = "KeyRepository=nowhere\n"
    assert f"{member.folder}/nowhere" in refusal(member.configure(), "strmqm", code=71)


def test_only_a_member_with_its_own_certificate_gets_a_link(home, new_group):
    bank, stranger = Authority(home.path, "bank"), Authority(home.path, "stranger")
    group = new_group()
    for member in group:
        member.settings = f"KeyRepository={bank.issue(member.instance)}\n"
    group.start()
    for outcast in (group.members[0], group.members[2]):  # One calls the others, and one is called.
        proper = outcast.settings
        for settings, complaint in [
            (f"KeyRepository={bank.issue('application')}\n", "is not that of"),
            (f"KeyRepository={stranger.issue('s', f'/CN={outcast.instance}', trusts=bank)}\n", "TLS"),
            ("", "TLS|KeyRepository"),
        ]:
            outcast.stop()
            outcast.settings, before = settings, len(outcast.log())
            outcast.configure().start()
            wait_until(lambda: re.search(f"TEN900[23].*({complaint})", outcast.log()[before:]), complaint)  # noqa: B023
            assert "Linked to" not in outcast.log()[before:]
        outcast.stop()
        outcast.settings = proper
        outcast.configure().start()
        group.settled()


def test_what_is_not_a_member_is_turned_away(group, new_group):
    active = group.active()
    term, port = active.status()["group"]["term"], int(group.addresses["c"][10:-1])
    for junk in (b"GET / HTTP/1.1\r\n\r\n", struct.pack("<IB", 3, 4) + b"abc"):
        with socket.create_connection(("127.0.0.1", port), timeout=PATIENCE) as link:
            link.sendall(junk)
            assert b"not Tenace's replication protocol" in link.makefile("rb").read()
    other = new_group(name="QM2", addresses={**group.addresses, "a": f"127.0.0.1({free_port()})"})
    other.members[0].create().start().wait_for_log("c is an instance of QM1, and a of QM2")
    assert group.settled() is active and active.status()["group"]["term"] == term


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a socket to another user")
@pytest.mark.parametrize(
    "host", ["127.0.0.1", "::1"] if os.path.exists("/proc/net/if_inet6") else ["127.0.0.1"]
)
def test_a_plain_link_is_for_the_same_user_only(new_group, host):
    ports = {name: free_port() for name in "abc"}
    group = new_group(addresses={name: f"{host}({port})" for name, port in ports.items()})

    def answer_to(hello, link, user):
        with link:
            os.fchown(link.fileno(), user, -1)
            link.sendall(hello)
            return link.recv(1000)

    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, ports["c"]), family=family) as stand_in:
        group.members[0].create().start()
        called = stand_in.accept()[0]
        hello = called.recv(1000)
        assert b"different users" in answer_to(hello, called, 65534)
    group.members[0].stop()
    group.members[2].create().start()
    for user in (65534, 0):
        answer = answer_to(hello, socket.create_connection((host, ports["c"]), timeout=PATIENCE), user)
        assert (b"different users" in answer, b"QM1" in answer) == (user != 0, user == 0)


def test_metrics_and_probes_follow_the_role(new_group):
    group, sites, open_sites = new_group(), {}, {}
    for member in group:
        site = sites[member] = Web(member.create())
        open_site = open_sites[member] = Web(member)
        addresses = ("--http", f"127.0.0.1:{site.port}", "--metrics", f"127.0.0.1:{open_site.port}")
        member.home.spawn("tenace", "serve", *addresses, "QM1", stderr=subprocess.DEVNULL)

    def check(member, active):
        probes = [sites[member].request("GET", path, user=None).status for path in ("/healthz", "/readyz")]
        assert probes == [200, 200 if active else 503]
        text = open_sites[member].request("GET", "/metrics", user=None).text
        assert f'tenace_group_active{{qmgr="QM1",member="{member.instance}"}} {int(active)}\n' in text
        assert member.home.run(tool("promtool"), "check", "metrics", input=text).stderr == ""
        return text

    first = group.settled()
    assert 'tenace_group_member_in_sync{qmgr="QM1",member="b"} 1' in check(first, True)
    for replica in group.replicas():
        check(replica, False)
    sites[first].add_user("admin", "mqm")
    first.mqsc("DEFINE QLOCAL(Q)")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(sites[first].get, "Q", "wait=60000")
        wait_until(lambda: first.attribute("QLOCAL(Q)", "IPPROCS") == "1", "the get")
        os.kill(first.pid, signal.SIGSTOP)
        second = group.active(among=[member for member in group if member is not first])
        os.kill(first.pid, signal.SIGCONT)
        with pytest.raises(ConnectionError):
            waiting.result()
    wait_until(lambda: first.state() == "Replica", "the old leader to learn")
    assert group.settled() is second
    check(first, False)
    check(second, True)
    assert sites[second].request("GET", "/tenace/v1/group").json()["group"]["active"] == second.instance


def test_a_client_passes_over_a_silent_address(group, monkeypatch):
    monkeypatch.setenv("MQTCPTIMEOUT", "3600")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        addresses = f"127.0.0.1({silent.getsockname()[1]}),127.0.0.1({group.port})"
        with group.connect(options=RECONNECT, ConnectionName=addresses) as conn:
            group.active().kill()
            conn.put("Q", "found", Persistence=0)
    assert drain(group) == ["found"]


@pytest.mark.parametrize("call", ["waiting get", "long put"])
def test_a_client_leaves_a_leader_that_hangs(group, call):
    """With the default HBINT, which alone would take six minutes."""
    active, replicas = group.active(), group.replicas()
    active.mqsc(f"ALTER QMGR MAXMSGL({LONG})\nALTER QLOCAL(Q) MAXMSGL({LONG})")
    active.mqsc(f"ALTER CHANNEL(APP) CHLTYPE(SVRCONN) MAXMSGL({LONG})")
    # The hung process keeps its port, so its successor gets another.
    ports, group.port = [group.port], free_port()
    ports.append(group.port)
    addresses = ",".join(f"127.0.0.1({port})" for port in ports)
    with (
        group.connect(options=RECONNECT, ConnectionName=addresses, MaxMsgLength=LONG) as conn,
        conn.open("Q") as queue,
        ThreadPoolExecutor() as pool,
    ):
        os.kill(active.pid, signal.SIGSTOP)
        if call == "long put":
            pending = pool.submit(queue.put, b"x" * LONG, Persistence=0)
        else:
            pending = pool.submit(queue.get, wait_ms=PATIENCE * 1000)
        successor = group.active(among=replicas)
        successor.mqsc(
            f"DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT({group.port})\nSTART LISTENER(L)"
        )
        if call == "long put":
            pending.result()
            assert successor.depth("Q") == 1
        else:
            put(group, "transfer")
            assert pending.result().text == "transfer"


def test_a_leader_that_wakes_up_deposed_answers_no_call(group):
    """Its refusal would reach the program, which would not then reconnect."""
    active, replicas = group.active(), group.replicas()
    with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
        queues = [stack.enter_context(group.connect(options=RECONNECT)).open("Q") for _ in range(8)]
        os.kill(active.pid, signal.SIGSTOP)
        puts = [pool.submit(queue.put, "enquiry", Persistence=0) for queue in queues[:4]]
        successor = group.active(among=replicas)
        puts += [pool.submit(queue.put, "enquiry", Persistence=0) for queue in queues[4:]]
        os.kill(active.pid, signal.SIGCONT)
        active.wait_for_log("no longer the active one")
        listener = f"LISTENER(L) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT({group.port})"
        successor.mqsc(f"DEFINE {listener}\nSTART LISTENER(L)", check=False)
        assert [each.exception() for each in puts] == [None] * 8


def three_free_ports():
    while (ports := sorted(free_port() for _ in range(3)))[2] != ports[0] + 2:
        pass
    return ports[0]


def test_one_command_runs_a_group_whose_message_outlives_its_leaders_disk(home):
    output = home.path / "output"
    ports = ("--port", free_port(), "--replication-port", three_free_ports(), "--http-port", 0)
    with output.open("w") as file:
        trial = home.spawn("tenace", "group", "dev", *ports, stdout=file, stderr=file)
    try:
        wait_until(lambda: "is active" in output.read_text(), "the group")
        steps = [line for line in output.read_text().splitlines() if line.startswith("  ")]
        active = QueueManager(Home(home.path / "groups/QM1/active"), "QM1")
        wait_until(lambda: "QUORUM(3/3)" in active.home.run("dspmq", "-o", "nativeha").stdout, "all in sync")
        home.run("bash", "-ec", "\n".join(steps[:4]).replace("sleep 2", ""))
        wait_until(lambda: "starts with an empty disk" in output.read_text(), "the restart")
        wait_until(lambda: output.read_text().count("is active") > 1, "the failover")
        assert "transfer 100" in home.run("bash", "-ec", "\n".join(steps[:2] + steps[4:])).stdout
    finally:
        trial.terminate()
    assert trial.wait(PATIENCE) == 0
    assert not any(QueueManager(Home(home.path / "groups/QM1" / name), "QM1").pid for name in "abc")


def test_a_new_leader_listens_once_its_port_is_free(group):
    paused = group.active()
    os.kill(paused.pid, signal.SIGSTOP)
    successor = group.active(among=[member for member in group if member is not paused])
    successor.wait_for_log("tried again every second")
    os.kill(paused.pid, signal.SIGCONT)
    successor.wait_for_log("AMQ5026")
    group.connect().disconnect()
