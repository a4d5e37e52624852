"""tenace bridge."""

import itertools
import json
import os
import random
import re
import struct
import time

import pytest
from bridging import LIBRARY, Bridged, descriptor
from harness import BIN, PATIENCE, ROOT, QueueManager, wait_until
from replicas import Member

import mqi
from web import Web

ALL_CONTEXT = {"options": mqi.MQPMO_SET_ALL_CONTEXT, "UserIdentifier": "ann", "PutApplName": "till"}
WAIT_MS = PATIENCE * 1000


@pytest.fixture
def pair(home):
    made = Bridged(home)
    made.both("DEFINE QLOCAL(IN)\nDEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)")
    made.new.mqsc("DEFINE QLOCAL(OLD) USAGE(XMITQ)")
    made.prepare()
    return made


def lanes(pair):
    status = json.loads(pair.home.run("tenace", "status", "NEW", "--json").stdout)
    return {lane["name"].rpartition(".")[2]: lane for lane in status["bridges"]}


def connected(pair):
    return [lane["connected"] for lane in lanes(pair).values()] == [True, True]


def test_a_request_and_its_reply_cross_with_ids_context_and_properties(pair):
    pair.new.mqsc("DEFINE QREMOTE(FAR) RNAME(IN) RQMNAME(OLD)\nALTER QLOCAL(OLD) PROPCTL(NONE)")
    pair.start()
    with mqi.connect("NEW") as near, mqi.connect("OLD") as far:
        fields = {"CorrelId": b"k" * 24, "Priority": 7, "Expiry": 6000, "ReplyToQ": "IN", "Persistence": 1}
        sent = near.put("FAR", "x" * 100_000, properties={"colour": "red"}, **fields, **ALL_CONTEXT)
        handle = far.message_handle()
        got = far.get("IN", wait_ms=WAIT_MS, properties=handle)
        assert (got.data, handle["colour"]) == (sent.data, "red") and 5000 < got.md.Expiry <= 6000
        for field in ("MsgId", "CorrelId", "Priority", "Persistence", "UserIdentifier", "PutApplName"):
            assert getattr(got.md, field) == getattr(sent.md, field)
        far.put(got.md.ReplyToQ, "done", qmgr=got.md.ReplyToQMgr)
        assert near.get("IN", wait_ms=WAIT_MS).text == "done"
    pair.stop()


def test_every_combination_of_defpsist_arrives_as_it_was_put(pair):
    pair.start()
    cases = list(itertools.product(("NO", "YES"), repeat=4))
    for here, there in ((pair.new, pair.old), (pair.old, pair.new)):
        for n, (alias, remote, transmission, target) in enumerate(cases):
            here.mqsc(
                f"DEFINE QALIAS(A{n}) TARGET(R{n}) DEFPSIST({alias})\n"
                f"DEFINE QREMOTE(R{n}) RNAME(T{n}) RQMNAME({there.name}) DEFPSIST({remote})\n"
                f"ALTER QLOCAL({there.name}) DEFPSIST({transmission})"
            )
            there.mqsc(f"DEFINE QLOCAL(T{n}) DEFPSIST({target})")
            with mqi.connect(here.name) as near, mqi.connect(there.name) as far:
                ways = ((f"A{n}", "", alias), (f"R{n}", "", remote), (f"T{n}", there.name, transmission))
                for (name, qmgr, first), asked in itertools.product(ways, (0, 1, 2)):
                    near.put(name, qmgr=qmgr, Persistence=asked)
                    expected = int(first == "YES") if asked == 2 else asked
                    assert far.get(f"T{n}", wait_ms=WAIT_MS).md.Persistence == expected


def dead_letters(qmgr, count):
    with mqi.connect(qmgr.name) as conn:
        wait_until(lambda: len(conn.browse("DEAD")) == count, "the dead letters")
    listed = json.loads(qmgr.home.run("tenace", "dlq", "list", qmgr.name, "--json").stdout)["messages"]
    return [(letter["queue"], letter["reason"]) for letter in listed]


def test_what_cannot_be_delivered_is_dead_lettered_and_the_rest_goes_on(pair):
    pair.old.mqsc("DEFINE QLOCAL(FULL) MAXDEPTH(1)\nDEFINE QMODEL(MODEL)")
    with mqi.connect("NEW") as near, mqi.connect("OLD") as far:
        for name in ("IN", "NONE", "FULL", "FULL", "MODEL", "BRIDGE.NEW.OLD.OUT"):
            near.put(name, name, qmgr="OLD", Persistence=1)
        near.put("GONE", qmgr="OLD", Report=mqi.MQRO_EXCEPTION | mqi.MQRO_DISCARD_MSG, ReplyToQ="IN")
        near.put("OLD", "no header", Persistence=1)
        near.put("IN", "last", qmgr="OLD")
        pair.start("--retries", 1)
        assert [far.get("IN", wait_ms=WAIT_MS).text for _ in range(2)] == ["IN", "last"]
        assert near.get("IN", wait_ms=WAIT_MS).md.Feedback == mqi.MQRC_UNKNOWN_OBJECT_NAME
    expected = [("NONE", 2085), ("FULL", 2053), ("MODEL", 2057), ("BRIDGE.NEW.OLD.OUT", 2035)]
    assert dead_letters(pair.old, 4) == expected and pair.old.depth("FULL") == 1
    assert dead_letters(pair.new, 1) == [("OLD", mqi.MQFB_XMIT_Q_MSG_ERROR)]


def test_with_no_dead_letter_queue_a_message_waits_until_its_queue_is_there(pair):
    pair.old.mqsc("ALTER QMGR DEADQ(' ')")
    with mqi.connect("NEW") as near:
        for name in ("IN", "LATER", "IN"):
            near.put(name, name, qmgr="OLD", Persistence=1)
    pair.start()
    wait_until(lambda: "has no dead-letter queue" in pair.log(), "the refusal")
    assert pair.old.depth("IN") == 1
    pair.old.mqsc("DEFINE QLOCAL(LATER)")
    wait_until(lambda: (pair.old.depth("IN"), pair.old.depth("LATER")) == (2, 1), "the messages")


def test_a_foreign_sender_gets_none_of_the_operators_rights(pair):
    pair.new.mqsc("DEFINE QALIAS(SIDE.DOOR) TARGET(SYSTEM.ADMIN.COMMAND.QUEUE)")
    pair.start()
    names = ["SYSTEM.ADMIN.COMMAND.QUEUE", "SYSTEM.RETAINED.PUB.QUEUE", "SYSTEM.DEFAULT.INITIATION.QUEUE"]
    with mqi.connect("OLD") as far:
        for name in (*names, "SIDE.DOOR"):
            far.put(name, "forged", qmgr="NEW", Persistence=1)
    assert dead_letters(pair.new, 4) == [(name, 2035) for name in (*names, "SIDE.DOOR")]
    assert "0 of 4" in pair.home.run("tenace", "dlq", "retry", "NEW", check=False).stdout


def test_a_queue_is_moved_whole_and_a_full_target_leaves_the_rest_where_it_is(pair):
    pair.new.mqsc("DEFINE QLOCAL(COPY) MAXDEPTH(70)")
    with mqi.connect("OLD") as far, mqi.connect("NEW") as near:
        for n in range(120):
            far.put("IN", str(n), Persistence=n % 2, properties={"n": n}, MsgId=b"same")
        before = far.browse("IN", mqi.MQGMO_PROPERTIES_FORCE_MQRFH2)
        failed = pair.run("--receive", "IN=COPY", "--drain", check=False)
        assert failed.returncode == 1 and "2053" in failed.stderr and "stays on IN" in failed.stderr
        assert (pair.old.depth("IN"), pair.new.depth("COPY"), pair.new.depth("DEAD")) == (50, 70, 0)
        pair.new.mqsc("ALTER QLOCAL(COPY) MAXDEPTH(500)")
        assert "moved 50 messages" in pair.run("--receive", "IN=COPY", "--drain").stderr
        after = near.browse("COPY", mqi.MQGMO_PROPERTIES_FORCE_MQRFH2)
    assert [(m.data, descriptor(m)) for m in after] == [(m.data, descriptor(m)) for m in before]


def test_a_copy_goes_on_where_it_ended_and_notices_a_changed_queue(pair):
    pair.old.mqsc("ALTER QLOCAL(IN) MAXDEPTH(7)")
    with mqi.connect("NEW") as near, mqi.connect("OLD") as far:
        for n in range(10):
            near.put("IN", str(n), Persistence=1)
        assert pair.run("--send", "IN", "--copy", "--batch", 5, check=False).returncode == 1
        pair.old.mqsc("ALTER QLOCAL(IN) MAXDEPTH(50)")
        assert "copied 3 messages" in pair.run("--send", "IN", "--copy").stderr
        assert [m.text for m in far.drain("IN")] == [m.text for m in near.browse("IN")] == list("0123456789")
        near.get("IN")
        assert "--again" in pair.run("--send", "IN", "--copy", check=False).stderr
        assert "copied 9 messages" in pair.run("--send", "IN", "--copy", "--again").stderr


def test_each_copy_remembers_its_own_queue_and_target(pair):
    pair.both("DEFINE QLOCAL(TWO)\nDEFINE QLOCAL(THREE)")
    with mqi.connect("NEW") as near:
        for name in ("IN", "IN", "TWO", "THREE"):
            near.put(name, name, Persistence=1)
    for queue, how in (
        ("IN", "copy"),
        ("TWO", "copy"),
        ("THREE", "drain"),
        ("IN", "copy"),
        ("IN=THREE", "copy"),
    ):
        pair.run("--send", queue, f"--{how}")
    assert [pair.old.depth(name) for name in ("IN", "TWO", "THREE")] == [2, 1, 3]


def leave_a_batch_at_both_ends(pair):
    ledger, saved = "BRIDGE.NEW.OLD.ONCE.OUT", pair.home.path
    pair.run("--send", "IN", "--drain")
    pair.home.run("tenace", "put", "NEW", "IN", "--persistent", "a", "b")
    for name in ("IN", ledger):
        pair.home.run("dmpmqmsg", "-m", "NEW", "-i", name, "-f", saved / name)
    pair.run("--send", "IN", "--drain")
    pair.new.mqsc(f"CLEAR QLOCAL({ledger})")
    for name in ("IN", ledger):
        pair.home.run("dmpmqmsg", "-m", "NEW", "-o", name, "-f", saved / name)


@pytest.mark.parametrize("flags", [["--receive", "IN"], ["--send", "IN", "--name", "OTHER"]])
def test_another_bridge_finishes_the_batch_of_one_that_was_killed(pair, flags):
    leave_a_batch_at_both_ends(pair)
    assert "2 of its 2 messages were still on IN" in pair.run(*flags, "--drain").stderr
    assert pair.new.depth("IN") + pair.old.depth("IN") == 2


def test_a_source_that_has_gone_does_not_block_later_drains(pair):
    leave_a_batch_at_both_ends(pair)
    pair.new.mqsc("DELETE QLOCAL(IN) PURGE\nDEFINE QREMOTE(IN) RNAME(IN) RQMNAME(OLD)")
    assert "unless the other 2 expired or were purged" in pair.run("--send", "DEAD", "--drain").stderr


def test_a_drain_fails_if_its_target_leads_back_or_work_is_open(pair):
    pair.new.mqsc("DELETE QLOCAL(IN)\nDEFINE QREMOTE(IN) RNAME(IN) RQMNAME(OLD)")
    with mqi.connect("OLD") as far:
        far.put("IN", "stays", Persistence=1)
        far.put("DEAD", "open", syncpoint=True)
        for queue, complaint in (("IN", "leads back to IN at OLD"), ("DEAD", "not committed")):
            failed = pair.run("--receive", queue, "--drain", check=False)
            assert failed.returncode == 1 and complaint in failed.stderr
    assert (pair.old.depth("IN"), pair.new.depth("OLD")) == (1, 0)


def test_a_full_target_holds_up_only_its_own_queue(pair):
    pair.both("DEFINE QLOCAL(TWO)")
    pair.new.mqsc("ALTER QLOCAL(IN) MAXDEPTH(0)")
    flags = ("--receive", "IN", "--receive", "TWO")
    pair.prepare(*flags)
    with mqi.connect("NEW") as near, mqi.connect("OLD") as far:
        far.put("IN", "waits", Persistence=1)
        pair.start(*flags)
        wait_until(lambda: "stays on IN" in pair.log(), "the complaint")
        for _ in range(3):
            time.sleep(0.7)
            far.put("TWO", "passes", Persistence=1)
            assert near.get("TWO", wait_ms=WAIT_MS).text == "passes"
        assert [m.md.BackoutCount for m in far.browse("IN")] == [1]
        pair.new.mqsc("ALTER QLOCAL(IN) MAXDEPTH(1)")
        assert near.get("IN", wait_ms=WAIT_MS).text == "waits"
    pair.stop()
    assert pair.log().count("stays on IN") == 1


def test_a_batch_that_arrived_is_taken_off_its_source_and_its_namesakes_stay(pair):
    """The source is put back as it was before the batch, as a crash between the commits leaves it."""
    ledger, saved = "BRIDGE.NEW.OLD.ONCE.OUT", pair.home.path
    pair.run("--send", "IN", "--drain")
    with mqi.connect("NEW") as near, mqi.connect("OLD") as far:
        for text in "ab":
            near.put("IN", text, MsgId=b"same", Persistence=1)
        for name in ("IN", ledger):
            pair.home.run("dmpmqmsg", "-m", "NEW", "-i", name, "-f", saved / name)
        pair.run("--send", "IN", "--drain")
        pair.new.mqsc(f"CLEAR QLOCAL({ledger})")
        assert "the ends disagree" in pair.run("--send", "IN", "--drain", check=False).stderr
        near.put("IN", "urgent", MsgId=b"same", Priority=9, Persistence=1)
        for name in ("IN", ledger):
            pair.home.run("dmpmqmsg", "-m", "NEW", "-o", name, "-f", saved / name)
        assert "2 of its 2 messages were still on IN" in pair.run("--send", "IN", "--drain").stderr
        assert sorted(m.text for m in far.drain("IN")) == ["a", "b", "urgent"]


@pytest.mark.timeout(3000)
def test_nothing_is_lost_doubled_or_reordered_through_kills_of_all_three(pair):
    count, kills = int(os.environ.get("TENACE_MESSAGES", 1500)), int(os.environ.get("TENACE_KILLS", 3))
    choice = random.Random(int(os.environ.get("TENACE_SEED", 1)))
    sides = ((pair.new, "OLD"), (pair.old, "NEW"))
    for qmgr, other in sides:
        qmgr.mqsc(f"ALTER QLOCAL(IN) MAXDEPTH({2 * count})\nALTER QLOCAL({other}) MAXDEPTH({count})")
    victims = [pair.new, pair.old, None] * kills
    choice.shuffle(victims)
    pair.start("--batch", 20)
    for turn, victim in enumerate(victims):
        wait_until(lambda: connected(pair), "the bridge")
        with mqi.connect("NEW") as near, mqi.connect("OLD") as far:
            for conn, other in ((near, "OLD"), (far, "NEW")):
                queue = conn.open("IN", mqi.MQOO_OUTPUT, qmgr=other)
                for n in range(count * turn // len(victims), count * (turn + 1) // len(victims)):
                    queue.put(struct.pack("i", n), Persistence=1, syncpoint=True, MsgId=b"%d" % (n % 3))
        # Both have just committed, so the kill meets batches under way.
        time.sleep(choice.uniform(0, count / len(victims) / 20_000))
        if victim:
            victim.restart(kill=True)
        else:
            pair.process.kill()
            pair.process.wait()
            pair.start("--batch", 20)
    with mqi.connect("NEW") as near, mqi.connect("OLD") as far:
        # However long the backlog is, it must keep shrinking.
        while waiting := near.depth("OLD") + far.depth("NEW"):
            wait_until(lambda: near.depth("OLD") + far.depth("NEW") <= max(0, waiting - 1000), "progress")
    pair.stop()
    for qmgr, other in sides:
        with mqi.connect(qmgr.name) as conn:
            arrived = [(*struct.unpack("i", m.data), m.md.Persistence) for m in conn.browse("IN")]
        assert arrived == [(n, 1) for n in range(count)] and qmgr.depth("DEAD") == qmgr.depth(other) == 0
    print(f"{pair.log().count('had arrived')} kills came between the two commits of a batch")


def test_it_runs_with_the_queue_manager_and_shows_in_status_and_metrics(pair):
    service = pair.home.run(*pair.words("--print-mqsc", "service")).stdout
    pair.new.stop()
    web = Web(pair.new)
    web.serve("--allow-services")
    web.add_user("admin", "mqm")
    pair.new.mqsc(service)
    wait_until(lambda: connected(pair), "the bridge")
    assert re.search(
        r"BRIDGE.NEW.OLD.IN +OLD +NEW +connected", pair.home.run("tenace", "status", "NEW").stdout
    )
    pair.old.stop("-w")
    wait_until(lambda: not any(lane["connected"] for lane in lanes(pair).values()), "the outage")
    with mqi.connect("NEW") as near:
        near.put("IN", qmgr="OLD", Persistence=1)
    metrics = web.request("GET", "/metrics").text
    assert 'bridge_connected{qmgr="NEW",bridge="BRIDGE.NEW.OLD.OUT"} 0' in metrics
    assert 'bridge_waiting_messages{qmgr="NEW",bridge="BRIDGE.NEW.OLD.OUT"} 1' in metrics
    pair.old.start()
    pair.new.kill()
    pair.home.run("strmqm", "--allow-services", "NEW")
    wait_until(lambda: connected(pair) and pair.old.depth("IN") == 1, "the bridge")
    pair.new.stop("-w")
    ends = lambda: (pair.new.folder / "errors" / "bridge.log").read_text().count("messages from")  # noqa: E731
    wait_until(lambda: ends() == 4, "both directions of both bridges to end")


def test_groups_segments_and_stream_copies_cross_as_over_a_channel(pair):
    pair.new.mqsc(
        "DEFINE QREMOTE(FAR) RNAME(IN) RQMNAME(OLD)\nALTER QLOCAL(IN) STREAMQ(FAR) STRMQOS(MUSTDUP)"
    )
    pair.old.mqsc("DEFINE QLOCAL(COPY) MAXDEPTH(3)\nALTER QLOCAL(IN) STREAMQ(COPY) STRMQOS(MUSTDUP)")
    parts = (mqi.MQMF_MSG_IN_GROUP, mqi.MQMF_LAST_MSG_IN_GROUP | mqi.MQMF_SEGMENT)
    with mqi.connect("NEW") as near, mqi.connect("OLD") as far:
        with near.open("IN") as queue:
            for text, flags in zip("abc", (*parts, parts[1] | mqi.MQMF_LAST_SEGMENT), strict=True):
                how = {"options": mqi.MQPMO_LOGICAL_ORDER, "MsgFlags": flags, "properties": {"n": 1}}
                queue.put(text, Persistence=1, **how)
        near.put("IN", "no room for its copy", Persistence=1)
        pair.start("--retries", 0)
        assert dead_letters(pair.old, 1) == [("IN", mqi.MQRC_Q_FULL)]
        sent = [(m.data, descriptor(m)) for m in near.browse("IN")][:3]
        for name in ("IN", "COPY"):
            assert [(m.data, descriptor(m)) for m in far.browse(name)] == sent
        whole = mqi.MQGMO_LOGICAL_ORDER | mqi.MQGMO_COMPLETE_MSG | mqi.MQGMO_NO_PROPERTIES
        assert [m.text for m in far.drain("IN", options=whole)] == ["a", "bc"]


def test_as_a_service_it_follows_the_active_instance_of_a_group(home, new_group):
    old, group, count = home.create("OLD"), new_group(name="NEW"), 600
    for member in group:
        member.create().run("strmqm", "--allow-services", check=False)
    server = f"BRIDGE/TCP/127.0.0.1({old.listen()})"
    words = ("tenace", "bridge", "NEW", "OLD", "--library", LIBRARY, "--server", server, "--batch", 2)
    old.mqsc(home.run(*words, "--print-mqsc", "foreign").stdout + "DEFINE QLOCAL(IN)")
    group.listen().active().mqsc("DEFINE QLOCAL(IN)\nDEFINE QLOCAL(OLD) USAGE(XMITQ)")
    group.active().mqsc(home.run(*words, "--print-mqsc", "service").stdout)
    for turn, end in enumerate((Member.kill, lambda member: member.stop("-s"))):
        active = group.settled()
        with group.connect() as near, mqi.connect("OLD") as far:
            for conn, other in ((near, "OLD"), (far, "NEW")):
                for n in range(turn * count // 2, (turn + 1) * count // 2):
                    conn.put("IN", str(n), qmgr=other, Persistence=1, syncpoint=True)
        end(active)
        group.active(among=[member for member in group if member is not active])
        wait_until(lambda: old.depth("IN") == (turn + 1) * count // 2, "the next instance's bridge")  # noqa: B023
        active.run("strmqm", "--allow-services", check=False)
    with group.connect() as near, mqi.connect("OLD") as far:
        for conn in (near, far):
            wait_until(lambda conn=conn: len(conn.browse("IN")) >= count, "the rest")
            assert [int(m.text) for m in conn.browse("IN")] == list(range(count))


def test_explain_and_audit_follow_it(pair):
    pair.old.mqsc("DEFINE QREMOTE(PAY) RNAME(IN) RQMNAME(NEW)\nDEFINE QLOCAL(MOVED) DEFPSIST(YES)")
    pair.new.mqsc("ALTER QLOCAL(IN) DEFPSIST(YES)\nDEFINE QREMOTE(LOST) RNAME(NONE) RQMNAME(OLD)")
    flags = ("--send", "OLD", "--receive", "NEW", "--receive", "MOVED=IN")
    pair.start(*flags)
    wait_until(lambda: connected(pair), "the bridge")
    files = []
    for name in ("NEW", "OLD"):
        (pair.home.path / name).write_text(pair.home.run("dmpmqcfg", "-m", name).stdout)
        files += ["--mqsc", pair.home.path / name]
    for queue in ("PAY", "MOVED"):
        told = pair.home.run("tenace", "explain", "OLD", queue, *files, check=False).stdout
        assert "the bridge BRIDGE.NEW.OLD.IN to NEW" in told and "QLOCAL(IN) on NEW" in told
    report = json.loads(pair.home.run("tenace", "audit", "NEW", "OLD", "--json", check=False).stdout)
    found = {(finding["rule"], finding["object"]) for finding in report["findings"]}
    assert {("no-before-yes", "PAY"), ("unresolved-route", "LOST")} <= found
    assert not [rule for rule, name in found if name in ("NEW", "OLD") and "channel" in rule]
    assert "OLD, at the other end" in pair.home.run("tenace", "explain", "NEW", "LOST", check=False).stdout


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--library /none/libmqic.so", "cannot load"),
        (f"--library {BIN}/../lib64/none --send A=B=C", "neither QUEUE nor"),
        ("--send Q --receive Q", "back and forth"),
        ("--copy", "--copy takes one queue"),
        (f"--library {LIBRARY} --user ann", "--password-file"),
        (f"--library {LIBRARY} --server host", "CHANNEL/TCP/host(port)"),
    ],
)
def test_a_bad_option_is_named(home, flags, complaint):
    result = home.run("tenace", "bridge", "NEW", "OLD", *flags.split(), check=False)
    assert result.returncode == 2 and complaint in result.stderr


def test_the_walk_through_in_the_manual_works(home):
    old = home.create("OLD", "-u", "SYSTEM.DEAD.LETTER.QUEUE")
    old.mqsc("DEFINE QLOCAL(ORDERS) DEFPSIST(YES)\nDEFINE QLOCAL(ARCHIVE) DEFPSIST(YES)")
    home.run("tenace", "user", "add", "OLD", "bridge", "--password-stdin", input="sesame\n")
    (home.path / "password").write_bytes(b"\xef\xbb\xbfsesame\r\n")
    link = f"--library {LIBRARY} --server BRIDGE/TCP/127.0.0.1({old.listen(secure=True)})"
    env = {"LINK": link + " --user bridge --password-file password", "PATH": f"{BIN}:{os.environ['PATH']}"}
    home.run("tenace", "put", "OLD", "ORDERS", "first")
    home.run("tenace", "put", "OLD", "ARCHIVE", "kept")
    steps = re.split(r"(?m)^## ", (ROOT / "docs" / "migration.md").read_text())
    steps = {step.partition("\n")[0]: re.findall(r"(?s)```sh\n(.*?)```", step) for step in steps}

    def take(*titles):
        for block in itertools.chain(*(steps.pop(title) for title in titles)):
            if not block.startswith("LINK="):
                done = home.run("bash", "-c", block, env=env, cwd=home.path, check=False)
                errors = set(re.findall(r"\b(?:AMQ|TEN)\d+E|AMQ8405I", done.stdout + done.stderr))
                assert errors <= {"AMQ8150E"} and done.returncode in (0, 10), done.stdout + done.stderr

    def texts(name, count):
        with mqi.connect(name) as conn:
            wait_until(lambda: len(conn.browse("ORDERS")) == count, "the messages")
            return [(m.text, m.md.Persistence) for m in conn.browse("ORDERS")]

    take("1. See what will move", "2. Make the new queue manager", "3. Join the two", "4. Move a queue")
    home.run("tenace", "put", "OLD", "ORDERS", "second")
    assert texts("NEW", 2) == [("first", 1), ("second", 1)]
    wait_until(lambda: QueueManager(home, "NEW").attribute("QLOCAL(ORDERS)", "OPPROCS") == "0")
    take("The way back")
    home.run("tenace", "put", "NEW", "ORDERS", "third")
    assert texts("OLD", 3) == [("first", 1), ("second", 1), ("third", 1)]
    take("With no network between them", "5. Take the bridge down")
    assert QueueManager(home, "NEW").depth("ARCHIVE") == 1 and not any(steps.values())
    assert json.loads(home.run("tenace", "status", "NEW", "--json").stdout)["bridges"] == []
