"""mqclient.ini, and the channel table that runmqsc -n writes."""

import json

import pytest
from test_java import QUICK_JVM, class_path

import mqi

CLIENT = mqi.MQCNO_CLIENT_BINDING | mqi.MQCNO_HANDLE_SHARE_BLOCK
SAVED_AS = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "case": lambda text: (
        text.replace("CHANNELS", "Channels").replace("Server", "SERVER").replace("YES", "yes")
    ),
    "blanks": lambda text: "\n; note\n " + text.replace("=", " =\t").replace("\n", " \n\n\t"),
}


@pytest.fixture
def site(qmgr):
    qmgr.port = qmgr.listen()
    qmgr.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\nDEFINE QLOCAL(Q)")
    qmgr.ini = qmgr.home.path / "mqclient.ini"
    qmgr.stanza = f"CHANNELS:\nServerConnectionParms=APP/TCP/127.0.0.1({qmgr.port})\n"
    return qmgr


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_the_file_names_the_channel_and_turns_reconnection_on(site, saved_as):
    site.ini.write_bytes(SAVED_AS[saved_as](site.stanza + "DefRecon=YES\nTCP:\nKeepAlive=Yes\n").encode())
    with mqi.connect("QM1") as conn:
        site.restart(kill=True)
        conn.put("Q", Persistence=0)
        assert site.attribute("CHSTATUS(APP)", "STATUS") == "RUNNING"


def test_its_timers_rule_a_reconnection_and_it_can_forbid_one(site):
    site.ini.write_text(site.stanza + "DefRecon=DISABLED\n")
    forbidden = mqi.connect("QM1", options=CLIENT | mqi.MQCNO_RECONNECT)
    site.ini.write_text(site.stanza + "MQReconnectTimeout=1\nReconDelay=(100,0) (700)\n")
    sample = site.home.spawn("amqsghac", "Q", "QM1", stdout=-1, text=True)
    with mqi.connect("QM1") as conn:
        conn.put("Q", "here")
    while "here" not in sample.stdout.readline():
        pass
    site.kill()
    said = sample.stdout.read()
    assert said.index("Delay: 100ms") < said.index("Delay: 700ms") < said.index("Reconnection failed")
    with mqi.fails(mqi.MQRC_CONNECTION_BROKEN):
        forbidden.commit()


def test_the_environment_wins_and_a_mistake_is_named(site, monkeypatch):
    site.ini.write_text(site.stanza.replace("APP", "NONE"))
    monkeypatch.setenv("MQSERVER", f"APP/TCP/127.0.0.1({site.port})")
    mqi.connect("QM1", options=CLIENT).disconnect()
    other = site.home.path / "other.ini"
    for text, complaint in (
        (b"CHANNELS:\n\n DefRecon=maybe\n", "other.ini:3: DefRecon takes"),
        (b"[CHANNELS]\n", "other.ini:1: expected a heading"),
        (b"PreConnect:\n Module=x\n", "runs no exits"),
        ("CHANNELS:\n".encode("utf-16"), "Save it as UTF-8"),
    ):
        other.write_bytes(text)
        result = site.home.run("amqsputc", "Q", "QM1", env={"MQCLNTCF": str(other)}, check=False)
        assert "2012" in result.stdout and complaint in result.stderr


def test_runmqsc_writes_a_table_that_both_libraries_read(site):
    table = site.home.path / "tables" / "AMQCLCHL.TAB"
    site.ini.write_text(f"CHANNELS:\n ChannelDefinitionDirectory={table.parent}\n")

    def edit(script, **how):
        return site.home.run("runmqsc", "-n", input=script + "\n", **how).stdout

    edit(
        "DEFINE CHANNEL(APP) CHLTYPE(CLNTCONN) TRPTYPE(TCP) CONNAME('nowhere') QMNAME(QM1) DEFRECON(QMGR)\n"
        "DEFINE CHANNEL(SPARE) CHLTYPE(CLNTCONN) LIKE(APP) SSLCIPH(ANY_TLS13)"
    )
    written = json.loads(table.read_text())
    assert written["channel"][1]["transmissionSecurity"] == {"cipherSpecification": "ANY_TLS13"}
    written["channel"][0]["connectionManagement"]["keepAliveInterval"] = 7
    table.write_text(json.dumps(written))
    edit(f"ALTER CHANNEL(APP) CHLTYPE(CLNTCONN) CONNAME('127.0.0.1({site.port})')\nDELETE CHANNEL(SPARE)")
    assert json.loads(table.read_text())["channel"][0]["connectionManagement"]["keepAliveInterval"] == 7
    shown = edit("DISPLAY CHANNEL(*) ALL")
    assert "DEFRECON(QMGR)" in shown and "SPARE" not in shown
    refused = edit(
        "DEFINE QLOCAL(Q)\nDEFINE CHANNEL(X) CHLTYPE(CLNTCONN)\n"
        "ALTER CHANNEL(APP) CHLTYPE(CLNTCONN) SCYEXIT('x')",
        check=False,
    )
    assert "3 valid MQSC commands could not" in refused
    with mqi.connect("QM1", options=CLIENT) as conn:
        conn.put("Q")
    java = ("java", *QUICK_JVM, *class_path("jakarta"), "ByTable", table.as_uri())
    assert site.home.run(*java, cwd=site.home.path).stdout == "1\n"
    table.write_bytes(b"AMQR\0\0")
    assert "JSON" in edit("DISPLAY CHANNEL(*)", check=False) and table.read_bytes() == b"AMQR\0\0"
