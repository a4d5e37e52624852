"""The history of changes."""

import json

import pcf
import pytest
from access import PASSWORD, Guarded

import mqi
from mqi import mq


def history(qmgr, *flags):
    return json.loads(qmgr.home.run("tenace", "history", qmgr.name, "--json", *flags).stdout)


def values(entry):
    return {value["attribute"]: (value["before"], value["after"]) for value in entry["values"]}


def fill(qmgr, queue, persistent, other=0):
    with mqi.connect(qmgr.name) as conn:
        for persistence in [1] * persistent + [0] * other:
            conn.put(queue, Persistence=persistence)


def test_an_objects_life_is_on_record_after_a_kill_and_while_stopped(qmgr):
    qmgr.mqsc(
        "DEFINE QLOCAL(PAY) DEFPSIST(YES)\nALTER QLOCAL(PAY) DEFPSIST(NO) MAXDEPTH(9)\nDISPLAY QLOCAL(PAY)"
    )
    fill(qmgr, "PAY", 2, 1)
    qmgr.mqsc("CLEAR QLOCAL(PAY)")
    fill(qmgr, "PAY", 1)
    qmgr.mqsc("DELETE QLOCAL(PAY)\nDELETE QLOCAL(PAY) PURGE", check=False)
    qmgr.restart(kill=True)
    created, changed, cleared, deleted = entries = history(qmgr)
    assert [entry["action"] for entry in entries] == ["created", "changed", "command", "deleted"]
    assert values(created)["DEFPSIST"] == (None, "YES")
    assert values(changed) == {"DEFPSIST": ("YES", "NO"), "MAXDEPTH": ("5000", "9")}
    assert changed["command"] == "ALTER QLOCAL('PAY') DEFPSIST(NO) MAXDEPTH(9)" and changed["user"]
    assert [(each["dropped"], each["dropped_persistent"]) for each in (cleared, deleted)] == [(3, 2), (1, 1)]

    lines = qmgr.home.run("tenace", "history", "QM1").stdout.splitlines()
    assert "changed QLOCAL(PAY) DEFPSIST(YES -> NO)" in lines[1]
    assert lines[2].endswith("dropped 3 messages from PAY (2 persistent)") and len(lines) == 4
    qmgr.stop()
    assert history(qmgr) == entries


def test_every_door_says_who_and_from_where(qmgr):
    site = Guarded(qmgr, ann=["mqm"])
    site.mqsc("SET CHLAUTH(APP) TYPE(BLOCKUSER) USERLIST('nobody')\nDEFINE QMODEL(M) DEFTYPE(PERMDYN)")
    with site.connect("ann") as conn:
        pcf.Agent(conn)(mq.MQCMD_CHANGE_Q, {mq.MQCA_Q_NAME: "Q", mq.MQIA_Q_TYPE: 1, mq.MQIA_MAX_Q_DEPTH: 7})
        conn.open("Q", mq.MQOO_SET).set(mq.MQIA_INHIBIT_GET, 1)
        made = conn.open("M", mq.MQOO_OUTPUT, DynamicQName="MADE")
        made.put(Persistence=1)
        made.close(mq.MQCO_DELETE_PURGE)
        conn.subscribe("news", mq.MQSO_CREATE | mq.MQSO_DURABLE | mq.MQSO_MANAGED, name="S")
    entries = history(qmgr, "--user", "ann")
    assert [(entry["origin"], entry["action"], entry["type"], entry["dropped"]) for entry in entries] == [
        ("command queue", "changed", "QLOCAL", 0),
        ("MQI", "changed", "QLOCAL", 0),
        ("MQI", "created", "QLOCAL", 0),
        ("MQI", "deleted", "QLOCAL", 1),
        ("MQI", "created", "QLOCAL", 0),
        ("MQI", "created", "SUB", 0),
    ]
    assert all(entry["from"].endswith("at 127.0.0.1 on channel APP") for entry in entries)
    assert (entries[1]["command"], values(entries[1])) == ("MQSET", {"GET": ("ENABLED", "DISABLED")})


def test_rest_is_on_record(web):
    web.command({"type": "runCommand", "parameters": {"command": "DEFINE QLOCAL(BY.REST)"}})
    (entry,) = history(web.qmgr, "--object", "BY.*")
    assert (entry["user"], entry["origin"], entry["from"]) == ("admin", "REST", "127.0.0.1")


def test_rights_users_and_commands_are_on_record_without_passwords(qmgr):
    site = Guarded(qmgr, clerk=["apps"])
    site.add_user("clerk", "apps", "mqm", password="another")
    site.mqsc(
        "SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) GROUP('apps') AUTHADD(PUT,GET)\n"
        "DEFINE CHANNEL(C) CHLTYPE(CLNTCONN) CONNAME('h') PASSWORD('sesame')\nSTOP CHANNEL(APP)"
    )
    added, changed = history(qmgr, "--object", "clerk")
    assert values(added)["GROUPS"] == (None, "apps")
    assert values(changed) == {"GROUPS": ("apps", "apps,mqm"), "PASSWORD": ("********", "(changed)")}
    granted, _, stopped = history(qmgr)[-3:]
    assert (granted["name"], values(granted)["ENTITY"][1]) == ("**", "apps")
    assert set(values(granted)["AUTHLIST"][1].split(",")) == {"PUT", "GET"}
    assert (stopped["command"], stopped["type"]) == ("STOP CHANNEL('APP')", "CHANNEL")
    assert not any(secret in str(history(qmgr)) for secret in ("sesame", "another", PASSWORD, "argon2"))


def test_filters_by_time(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)")
    (entry,) = history(qmgr, "--since", "1h")
    assert history(qmgr, "--since", entry["time"], "--until", entry["time"]) == [entry]
    assert history(qmgr, "--until", entry["time"][:10]) == [entry]
    assert history(qmgr, "--until", "1h") == history(qmgr, "--since", "2999-01-01") == []
    for wrong in ("yesterday", "2026-02-31"):
        refused = qmgr.home.run("tenace", "history", "QM1", "--since", wrong, check=False)
        assert refused.returncode == 2 and "2026-01-31T12:00" in refused.stderr


def test_a_programs_name_cannot_forge_a_line(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)")
    cno = mq.MQCNO(Version=7).set(ApplName="a\nb\x1b[2J")
    with mqi.connect("QM1", cno=cno) as conn:
        conn.open("Q", mq.MQOO_SET).set(mq.MQIA_INHIBIT_GET, 1)
    output = qmgr.home.run("tenace", "history", "QM1").stdout
    assert output.count("\n") == 2 and "[2J" in output and "\x1b" not in output


def test_a_busy_program_pushes_out_only_programs_entries(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(Q) REPLACE")
    with mqi.connect("QM1") as conn, conn.open("Q", mq.MQOO_SET) as queue:
        for count in range(1500):
            queue.set(mq.MQCA_TRIGGER_DATA, f"{count:060}")
    qmgr.restart(kill=True)
    first, *rest = history(qmgr)
    assert (first["number"], first["action"]) == (1, "created")
    assert 300 < len(rest) < 1500 and [entry["number"] for entry in rest] == list(
        range(1502 - len(rest), 1502)
    )


def test_the_history_survives_a_failover(group):
    group.active().mqsc("ALTER QLOCAL(Q) DEFPSIST(YES)")
    before = history(group.active())
    group.active().kill()
    group.active().mqsc("DELETE QLOCAL(Q)")
    after = history(group.active())
    assert after[:-1] == before and after[-1]["number"] == before[-1]["number"] + 1


@pytest.mark.parametrize("command", [["explain", "QM1", "IN"], ["audit", "QM1"]])
def test_explain_and_audit_say_who_last_changed_the_defpsist_that_decides(qmgr, command):
    qmgr.mqsc(
        "DEFINE QLOCAL(PAY) DEFPSIST(YES)\nDEFINE QALIAS(IN) TARGET(PAY) DEFPSIST(YES)\n"
        "ALTER QALIAS(IN) DEFPSIST(NO)\nALTER QALIAS(IN) DESCR('later')"
    )
    entry = history(qmgr)[2]
    output = " ".join(qmgr.home.run("tenace", *command, check=False).stdout.split())
    assert (
        f"was last set to NO by user '{entry['user']}' at {entry['time']}, with {entry['command']}" in output
    )
