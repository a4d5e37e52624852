"""The command server. Each PCF command must do what its MQSC twin does."""

import getpass
import re
import struct

import pcf
import pytest
from harness import free_port, wait_until
from pcf import Where

import mqi
from mqi import mq

QUEUE = {mq.MQCA_Q_NAME: "Q"}
LOCAL = {mq.MQIA_Q_TYPE: mq.MQQT_LOCAL}
SENDER = {mq.MQCACH_CHANNEL_NAME: "C", mq.MQIACH_CHANNEL_TYPE: mq.MQCHT_SENDER}
CHANNEL = {mq.MQCACH_CHANNEL_NAME: "C"}

# For each type: its MQSC noun, its suffix in MQCMD_*, its selectors' stem, the name's selector, and then
# pairs of MQSC and PCF: what every command must say, what the DEFINE sets, and what the ALTER sets.
TYPES = [
    (
        "QLOCAL",
        "Q",
        "Q",
        mq.MQCA_Q_NAME,
        ("", LOCAL),
        (
            "DEFPSIST(YES) NOSHARE DESCR('é''s')",
            {mq.MQIA_DEF_PERSISTENCE: 1, mq.MQIA_SHAREABILITY: 0, mq.MQCA_Q_DESC: "é's"},
        ),
        ("MAXDEPTH(7)", {mq.MQIA_MAX_Q_DEPTH: 7}),
    ),
    (
        "QALIAS",
        "Q",
        "Q",
        mq.MQCA_Q_NAME,
        ("", {mq.MQIA_Q_TYPE: mq.MQQT_ALIAS}),
        ("TARGET(T)", {mq.MQCA_BASE_OBJECT_NAME: "T"}),
        ("PUT(DISABLED)", {mq.MQIA_INHIBIT_PUT: 1}),
    ),
    (
        "QREMOTE",
        "Q",
        "Q",
        mq.MQCA_Q_NAME,
        ("", {mq.MQIA_Q_TYPE: mq.MQQT_REMOTE}),
        ("RNAME(R)", {mq.MQCA_REMOTE_Q_NAME: "R"}),
        ("XMITQ(X)", {mq.MQCA_XMIT_Q_NAME: "X"}),
    ),
    (
        "QMODEL",
        "Q",
        "Q",
        mq.MQCA_Q_NAME,
        ("", {mq.MQIA_Q_TYPE: mq.MQQT_MODEL}),
        ("DEFTYPE(PERMDYN)", {mq.MQIA_DEFINITION_TYPE: mq.MQQDT_PERMANENT_DYNAMIC}),
        ("SHARE", {mq.MQIA_SHAREABILITY: 1}),
    ),
    (
        "CHANNEL",
        "CHANNEL",
        "CHANNEL",
        mq.MQCACH_CHANNEL_NAME,
        ("CHLTYPE(RCVR)", {mq.MQIACH_CHANNEL_TYPE: mq.MQCHT_RECEIVER}),
        (
            "COMPMSG(RLE,NONE) MSGEXIT('a','b')",
            {mq.MQIACH_MSG_COMPRESSION: [1, 0, -1], mq.MQCACH_MSG_EXIT_NAME: ["a", "b"]},
        ),
        ("RCVEXIT('c')", {mq.MQCACH_RCV_EXIT_NAME: "c"}),
    ),
    (
        "LISTENER",
        "LISTENER",
        "LISTENER",
        mq.MQCACH_LISTENER_NAME,
        ("TRPTYPE(TCP)", {mq.MQIACH_XMIT_PROTOCOL_TYPE: mq.MQXPT_TCP}),
        ("PORT(7)", {mq.MQIACH_PORT: 7}),
        ("BACKLOG(3)", {mq.MQIACH_BACKLOG: 3}),
    ),
    (
        "TOPIC",
        "TOPIC",
        "TOPIC",
        mq.MQCA_TOPIC_NAME,
        ("", {}),
        ("DEFPSIST(YES)", {mq.MQIA_TOPIC_DEF_PERSISTENCE: 1}),
        ("DEFPRTY(4)", {mq.MQIA_DEF_PRIORITY: 4}),
    ),
    (
        "SUB",
        "SUBSCRIPTION",
        "SUB",
        mq.MQCACF_SUB_NAME,
        ("", {}),
        (
            "TOPICSTR('a/b') DEST(D) DESTCORL(0A)",
            {mq.MQCA_TOPIC_STRING: "a/b", mq.MQCACF_DESTINATION: "D", mq.MQBACF_DESTINATION_CORREL_ID: b"\n"},
        ),
        ("USERDATA('u')", {mq.MQCACF_SUB_USER_DATA: "u"}),
    ),
    (
        "NAMELIST",
        "NAMELIST",
        "NAMELIST",
        mq.MQCA_NAMELIST_NAME,
        ("", {}),
        ("NAMES(X,YY)", {mq.MQCA_NAMES: ["X", "YY"]}),
        ("NAMES(' ')", {mq.MQCA_NAMES: ""}),
    ),
    (
        "PROCESS",
        "PROCESS",
        "PROCESS",
        mq.MQCA_PROCESS_NAME,
        ("", {}),
        ("APPLICID('p')", {mq.MQCA_APPL_ID: "p"}),
        ("USERDATA('u')", {mq.MQCA_USER_DATA: "u"}),
    ),
    (
        "SERVICE",
        "SERVICE",
        "SERVICE",
        mq.MQCA_SERVICE_NAME,
        ("", {}),
        ("STARTCMD('s')", {mq.MQCA_SERVICE_START_COMMAND: "s"}),
        ("SERVTYPE(SERVER)", {mq.MQIA_SERVICE_TYPE: 1}),
    ),
    (
        "AUTHINFO",
        "AUTH_INFO",
        "AUTH_INFO",
        mq.MQCA_AUTH_INFO_NAME,
        ("AUTHTYPE(IDPWOS)", {mq.MQIA_AUTH_INFO_TYPE: mq.MQAIT_IDPW_OS}),
        ("FAILDLAY(5)", {mq.MQIA_AUTHENTICATION_FAIL_DELAY: 5}),
        ("CHCKCLNT(NONE)", {mq.MQIA_CHECK_CLIENT_BINDING: mq.MQCHK_NONE}),
    ),
    (
        "COMMINFO",
        "COMM_INFO",
        "COMM_INFO",
        mq.MQCA_COMM_INFO_NAME,
        ("", {}),
        ("PORT(9)", {mq.MQIACH_PORT: 9}),
        ("MONINT(1)", {mq.MQIA_MONITOR_INTERVAL: 1}),
    ),
]


@pytest.fixture
def conn(qmgr):
    with mqi.connect("QM1") as connection:
        yield connection


@pytest.fixture
def execute(conn):
    return pcf.Agent(conn)


def escape(execute, text):
    responses = execute(mq.MQCMD_ESCAPE, {mq.MQIACF_ESCAPE_TYPE: mq.MQET_MQSC, mq.MQCACF_ESCAPE_TEXT: text})
    return [response[mq.MQCACF_ESCAPE_TEXT] for response in responses]


def test_create_change_copy_inquire_and_delete_match_mqsc_for_every_type(qmgr, execute):
    def constant(name):
        return getattr(mq, name)

    def definitions(pattern):
        dump = qmgr.home.run("dmpmqcfg", "-m", "QM1", "-a", "-o", "1line", "-n", pattern).stdout
        return [line.replace(pattern[:-1], "") for line in dump.splitlines() if not line.startswith("*")]

    script = ""
    for noun, command, stem, name, always, first, second in TYPES:
        script += f"DEFINE {noun}(BYMQSC.{noun}) {always[0]} {first[0]}\n"
        script += f"ALTER {noun}(BYMQSC.{noun}) {always[0]} {second[0]}\n"
        script += f"DEFINE {noun}(BYMQSC.{noun}2) {always[0]} LIKE(BYMQSC.{noun})\n"
        execute(constant(f"MQCMD_CREATE_{command}"), {name: f"BYPCF.{noun}", **always[1], **first[1]})
        execute(constant(f"MQCMD_CHANGE_{command}"), {name: f"BYPCF.{noun}", **always[1], **second[1]})
        copy = {
            constant(f"MQCACF_FROM_{stem}_NAME"): f"BYPCF.{noun}",
            constant(f"MQCACF_TO_{stem}_NAME"): f"BYPCF.{noun}2",
        }
        execute(constant(f"MQCMD_COPY_{command}"), {**copy, **always[1]})
    qmgr.mqsc(script)
    assert len(definitions("BYPCF.*")) == 2 * len(TYPES)
    assert definitions("BYPCF.*") == definitions("BYMQSC.*")

    for noun, command, _, name, _, _, second in TYPES:
        found = execute(constant(f"MQCMD_INQUIRE_{command}"), {name: f"BYMQSC.{noun}*"})
        assert [each[name] for each in found] == [f"BYMQSC.{noun}", f"BYMQSC.{noun}2"]
        assert all((found[1][selector] or "") == value for selector, value in second[1].items())
        for suffix in ("", "2"):
            execute(constant(f"MQCMD_DELETE_{command}"), {name: f"BYPCF.{noun}{suffix}"})
    assert definitions("BYPCF.*") == []


def test_a_failure_has_the_same_reason_as_its_mqsc_twin(qmgr, conn, execute):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(OPEN)\nDEFINE LISTENER(L) TRPTYPE(TCP)\nDEFINE SERVICE(S)")
    conn.put("Q", b"held")
    conn.open("OPEN")
    for text, command, parameters, reason in [
        ("DEFINE QLOCAL(Q)", mq.MQCMD_CREATE_Q, QUEUE | LOCAL, mq.MQRCCF_OBJECT_ALREADY_EXISTS),
        (
            "ALTER QALIAS(Q)",
            mq.MQCMD_CHANGE_Q,
            QUEUE | {mq.MQIA_Q_TYPE: mq.MQQT_ALIAS},
            mq.MQRCCF_OBJECT_WRONG_TYPE,
        ),
        ("DELETE QLOCAL(Q)", mq.MQCMD_DELETE_Q, QUEUE, mq.MQRC_Q_NOT_EMPTY),
        ("CLEAR QLOCAL(OPEN)", mq.MQCMD_CLEAR_Q, {mq.MQCA_Q_NAME: "OPEN"}, mq.MQRCCF_OBJECT_OPEN),
        ("DISPLAY QUEUE(NONE)", mq.MQCMD_INQUIRE_Q, {mq.MQCA_Q_NAME: "NONE"}, mq.MQRC_UNKNOWN_OBJECT_NAME),
        ("DEFINE CHANNEL(C) CHLTYPE(SDR)", mq.MQCMD_CREATE_CHANNEL, SENDER, mq.MQRCCF_MISSING_CONN_NAME),
        ("START CHANNEL(C)", mq.MQCMD_START_CHANNEL, CHANNEL, mq.MQRCCF_CHANNEL_NOT_FOUND),
        ("DISPLAY CHSTATUS(C)", mq.MQCMD_INQUIRE_CHANNEL_STATUS, CHANNEL, mq.MQRCCF_CHL_STATUS_NOT_FOUND),
        (
            "STOP LISTENER(L)",
            mq.MQCMD_STOP_CHANNEL_LISTENER,
            {mq.MQCACH_LISTENER_NAME: "L"},
            mq.MQRCCF_LISTENER_STOPPED,
        ),
        (
            "START SERVICE(S)",
            mq.MQCMD_START_SERVICE,
            {mq.MQCA_SERVICE_NAME: "S"},
            mq.MQRCCF_PROGRAM_NOT_AVAILABLE,
        ),
        ("STOP SERVICE(S)", mq.MQCMD_STOP_SERVICE, {mq.MQCA_SERVICE_NAME: "S"}, mq.MQRCCF_SERVICE_STOPPED),
        (
            "DISPLAY SVSTATUS(S)",
            mq.MQCMD_INQUIRE_SERVICE_STATUS,
            {mq.MQCA_SERVICE_NAME: "S"},
            mq.MQRCCF_SERV_STATUS_NOT_FOUND,
        ),
        (
            "CLEAR TOPICSTR('a')",
            mq.MQCMD_CLEAR_TOPIC_STRING,
            {mq.MQCA_TOPIC_STRING: "a"},
            mq.MQRCCF_NO_RETAINED_MSG,
        ),
    ]:
        with mqi.fails(reason):
            execute(command, parameters)
        with mqi.fails(reason):
            escape(execute, text)

    execute(mq.MQCMD_CLEAR_Q, QUEUE)
    assert qmgr.depth("Q") == 0
    conn.put("Q", b"held")
    execute(mq.MQCMD_DELETE_Q, QUEUE | {mq.MQIACF_PURGE: mq.MQPO_YES})
    assert qmgr.attribute("QLOCAL(Q)", "CURDEPTH") is None


def test_inquiries_agree_with_display(qmgr, conn, execute):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(Q2)\nDEFINE QALIAS(Q3)\nDEFINE SUB(S) TOPICSTR('a') DEST(Q2)")
    queue = conn.open("Q")
    queue.put(b"one")
    execute(mq.MQCMD_CHANGE_Q_MGR, {mq.MQCA_DEAD_LETTER_Q_NAME: "Q2"})
    assert execute(mq.MQCMD_PING_Q_MGR) == [{}]
    handles = {mq.MQIACF_Q_STATUS_TYPE: mq.MQIACF_Q_HANDLE}
    for target, keyword, command, parameters, selector in [
        ("QMGR", "DEADQ", mq.MQCMD_INQUIRE_Q_MGR, {}, mq.MQCA_DEAD_LETTER_Q_NAME),
        (
            "QMGR",
            "CMDLEVEL",
            mq.MQCMD_INQUIRE_Q_MGR,
            {mq.MQIACF_Q_MGR_ATTRS: [mq.MQIACF_ALL]},
            mq.MQIA_COMMAND_LEVEL,
        ),
        ("QMSTATUS", "STARTTI", mq.MQCMD_INQUIRE_Q_MGR_STATUS, {}, mq.MQCACF_Q_MGR_START_TIME),
        ("QSTATUS(Q)", "CURDEPTH", mq.MQCMD_INQUIRE_Q_STATUS, QUEUE, mq.MQIA_CURRENT_Q_DEPTH),
        ("QSTATUS(Q) TYPE(HANDLE)", "PID", mq.MQCMD_INQUIRE_Q_STATUS, QUEUE | handles, mq.MQIACF_PROCESS_ID),
        (
            "SBSTATUS(S)",
            "NUMMSGS",
            mq.MQCMD_INQUIRE_SUB_STATUS,
            {mq.MQCACF_SUB_NAME: "S"},
            mq.MQIACF_MESSAGE_COUNT,
        ),
        (
            "TPSTATUS('a')",
            "SUBCOUNT",
            mq.MQCMD_INQUIRE_TOPIC_STATUS,
            {mq.MQCA_TOPIC_STRING: "a"},
            mq.MQIA_SUB_COUNT,
        ),
    ]:
        [response] = execute(command, parameters)
        assert str(response[selector]) == qmgr.attribute(target, keyword), target

    every = {mq.MQCA_Q_NAME: "Q*"}
    deep = execute(
        mq.MQCMD_INQUIRE_Q,
        every | {mq.MQIA_CURRENT_Q_DEPTH: Where(mq.MQCFOP_GREATER, 0), mq.MQIACF_Q_ATTRS: [mq.MQIA_USAGE]},
    )
    assert deep == [QUEUE | LOCAL | {mq.MQIA_CURRENT_Q_DEPTH: 1, mq.MQIA_USAGE: mq.MQUS_NORMAL}]
    [names] = execute(mq.MQCMD_INQUIRE_Q_NAMES, every)
    assert names == {mq.MQCACF_Q_NAMES: ["Q", "Q2", "Q3"], mq.MQIACF_Q_TYPES: [1, 1, mq.MQQT_ALIAS]}
    assert execute(mq.MQCMD_INQUIRE_Q_NAMES, every | LOCAL)[0][mq.MQCACF_Q_NAMES] == ["Q", "Q2"]
    for noun, command, name, listed in [
        ("CHANNEL", mq.MQCMD_INQUIRE_CHANNEL_NAMES, mq.MQCACH_CHANNEL_NAME, mq.MQCACH_CHANNEL_NAMES),
        ("TOPIC", mq.MQCMD_INQUIRE_TOPIC_NAMES, mq.MQCA_TOPIC_NAME, mq.MQCACF_TOPIC_NAMES),
        ("NAMELIST", mq.MQCMD_INQUIRE_NAMELIST_NAMES, mq.MQCA_NAMELIST_NAME, mq.MQCACF_NAMELIST_NAMES),
        ("PROCESS", mq.MQCMD_INQUIRE_PROCESS_NAMES, mq.MQCA_PROCESS_NAME, mq.MQCACF_PROCESS_NAMES),
        ("AUTHINFO", mq.MQCMD_INQUIRE_AUTH_INFO_NAMES, mq.MQCA_AUTH_INFO_NAME, mq.MQCACF_AUTH_INFO_NAMES),
    ]:
        shown = re.findall(rf"{noun}\((SYSTEM.*?)\)", "".join(escape(execute, f"DISPLAY {noun}(*);")))
        assert execute(command, {name: "*"})[0][listed] == shown


def test_channels_listeners_and_connections_are_controlled(qmgr, execute):
    port = free_port()
    listener = {mq.MQCACH_LISTENER_NAME: "L"}
    qmgr.mqsc(
        f"DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT({port})\nDEFINE QLOCAL(X) USAGE(XMITQ)\n"
        f"DEFINE CHANNEL(C) CHLTYPE(SDR) XMITQ(X) CONNAME('127.0.0.1({free_port()})')"
    )
    execute(mq.MQCMD_START_CHANNEL_LISTENER, listener)
    assert execute(mq.MQCMD_INQUIRE_LISTENER_STATUS, listener)[0][mq.MQIACH_PORT] == port
    execute(mq.MQCMD_STOP_CHANNEL_LISTENER, listener)
    assert qmgr.attribute("LSSTATUS(L)", "STATUS") is None

    for text, command, more in [
        ("PING CHANNEL(C)", mq.MQCMD_PING_CHANNEL, {}),
        (
            "RESOLVE CHANNEL(C) ACTION(COMMIT)",
            mq.MQCMD_RESOLVE_CHANNEL,
            {mq.MQIACH_IN_DOUBT: mq.MQIDO_COMMIT},
        ),
    ]:
        assert reason_of(execute, command, CHANNEL | more) == reason_of(escape, execute, text), text
    execute(mq.MQCMD_RESET_CHANNEL, CHANNEL | {mq.MQIACH_MSG_SEQUENCE_NUMBER: 41})
    assert qmgr.attribute("CHANNEL(C)", "RESETSEQ") == "41"
    execute(mq.MQCMD_START_CHANNEL, CHANNEL)
    wait_until(lambda: qmgr.attribute("CHSTATUS(C)", "STATUS") == "RETRYING")
    execute(mq.MQCMD_STOP_CHANNEL, CHANNEL | {mq.MQIACF_MODE: mq.MQMODE_FORCE})
    wait_until(
        lambda: (
            execute(mq.MQCMD_INQUIRE_CHANNEL_STATUS, CHANNEL)[0][mq.MQIACH_CHANNEL_STATUS] == mq.MQCHS_STOPPED
        )
    )

    with mqi.connect("QM1") as other:
        other.open("X", mq.MQOO_INQUIRE)
        [holder] = execute(
            mq.MQCMD_INQUIRE_CONNECTION,
            {mq.MQBACF_GENERIC_CONNECTION_ID: b"", mq.MQIACF_CONN_INFO_TYPE: mq.MQIACF_CONN_INFO_HANDLE,
             mq.MQCACF_OBJECT_NAME: Where(mq.MQCFOP_EQUAL, "X")},
        )  # fmt: skip
        execute(mq.MQCMD_STOP_CONNECTION, {mq.MQBACF_CONNECTION_ID: holder[mq.MQBACF_CONNECTION_ID]})
        with mqi.fails(mq.MQRC_CONNECTION_BROKEN):
            other.commit()


def reason_of(function, *args):
    try:
        function(*args)
    except mqi.MQError as error:
        return error.reason
    return 0


def test_a_malformed_command_gets_its_reason_and_the_server_carries_on(execute):
    create = pcf.encode(mq.MQCMD_CREATE_Q, QUEUE | LOCAL)

    def patched(offset, value):
        return create[:offset] + struct.pack("<i", value) + create[offset + 4 :]

    for data, reason in [
        (b"", mq.MQRCCF_MSG_LENGTH_ERROR),
        (create + b"more", mq.MQRCCF_MSG_LENGTH_ERROR),
        (patched(0, 99), mq.MQRCCF_CFH_TYPE_ERROR),
        (patched(8, 9), mq.MQRCCF_CFH_VERSION_ERROR),
        (patched(12, 9999), mq.MQRCCF_CFH_COMMAND_ERROR),
        (patched(32, -1), mq.MQRCCF_CFH_PARM_COUNT_ERROR),
        (patched(36, 99), mq.MQRCCF_STRUCTURE_TYPE_ERROR),
        (patched(40, 1 << 30), mq.MQRCCF_CFST_LENGTH_ERROR),
        (patched(32, 3) + pcf.encode_parameter(mq.MQIA_Q_TYPE, 1), mq.MQRCCF_CFIN_DUPLICATE_PARM),
    ]:
        assert reason_of(execute.send, data) == reason
    for parameters, reason in [
        (QUEUE, mq.MQRCCF_PARM_COUNT_TOO_SMALL),
        (QUEUE | {mq.MQIA_Q_TYPE: 99}, mq.MQRCCF_Q_TYPE_ERROR),
        (LOCAL | {mq.MQCA_Q_NAME: "no good"}, mq.MQRCCF_OBJECT_NAME_ERROR),
        (QUEUE | LOCAL | {mq.MQIA_DEF_PERSISTENCE: 2}, mq.MQRCCF_ATTR_VALUE_ERROR),
        (QUEUE | LOCAL | {mq.MQCA_Q_DESC: "line\nDELETE QLOCAL(X)"}, mq.MQRCCF_ATTR_VALUE_ERROR),
        (QUEUE | LOCAL | {mq.MQCA_Q_DESC: "x" * 65}, mq.MQRCCF_CFST_STRING_LENGTH_ERR),
        (QUEUE | LOCAL | {mq.MQCA_REMOTE_Q_NAME: "R"}, mq.MQRCCF_CFST_PARM_ID_ERROR),
        (QUEUE | LOCAL | {mq.MQIA_CURRENT_Q_DEPTH: 1}, mq.MQRCCF_CFIN_PARM_ID_ERROR),
    ]:
        assert reason_of(execute, mq.MQCMD_CREATE_Q, parameters) == reason
    with mqi.fails(mq.MQRCCF_MD_FORMAT_ERROR):
        execute.send(create, Format="MQSTR")
    execute.send(create)


def test_a_command_may_be_big_endian_and_ebcdic(qmgr, execute):
    data = pcf.encode(mq.MQCMD_CREATE_Q, QUEUE | LOCAL | {mq.MQCA_Q_DESC: "café"}, ">", "cp500")
    execute.send(data, Encoding=mq.MQENC_S390, CodedCharSetId=500)
    assert qmgr.attribute("QLOCAL(Q)", "DESCR") == "café"


def test_the_server_resumes_when_its_queue_can_be_read_again(qmgr, execute):
    qmgr.mqsc(f"ALTER QLOCAL({pcf.COMMAND_QUEUE}) GET(DISABLED)")
    wait_until(lambda: qmgr.attribute("QMSTATUS", "CMDSERV") == "STOPPED")
    qmgr.mqsc(f"ALTER QLOCAL({pcf.COMMAND_QUEUE}) GET(ENABLED)")
    assert execute(mq.MQCMD_PING_Q_MGR) == [{}]


def test_warnings_go_to_the_log(qmgr, execute):
    execute(mq.MQCMD_CREATE_Q, QUEUE | LOCAL | {mq.MQCA_CLUS_CHL_NAME: "HUB"})
    qmgr.wait_for_log("no effect in Tenace: CLCHNAME")


def test_rules_records_and_policies_match_their_mqsc_twins(qmgr, execute):
    def lines(pattern):
        dump = qmgr.home.run("dmpmqcfg", "-m", "QM1", "-a", "-o", "1line").stdout
        return [line.replace(pattern, "") for line in dump.splitlines() if pattern in line]

    qmgr.mqsc(
        "SET CHLAUTH(BYMQSC) TYPE(ADDRESSMAP) ADDRESS('127.0.0.*') MCAUSER('app')\n"
        "SET AUTHREC PROFILE(BYMQSC) OBJTYPE(QUEUE) GROUP('ops') AUTHADD(PUT,INQ)\n"
        "SET POLICY(BYMQSC) SIGNALG(SHA256)"
    )
    channel = {mq.MQCACH_CHANNEL_NAME: "BYPCF"}
    rule = {mq.MQIACF_CHLAUTH_TYPE: mq.MQCAUT_ADDRESSMAP, mq.MQCACH_CONNECTION_NAME: "127.0.0.*"}
    profile = {mq.MQCACF_AUTH_PROFILE_NAME: "BYPCF", mq.MQIACF_OBJECT_TYPE: mq.MQOT_Q}
    record = profile | {mq.MQCACF_GROUP_ENTITY_NAMES: ["ops"]}
    policy = {mq.MQCA_POLICY_NAME: "BYPCF"}
    rights = [mq.MQAUTH_OUTPUT, mq.MQAUTH_INQUIRE]
    execute(mq.MQCMD_SET_CHLAUTH_REC, channel | rule | {mq.MQCACH_MCA_USER_ID: "app"})
    execute(mq.MQCMD_SET_AUTH_REC, record | {mq.MQIACF_AUTH_ADD_AUTHS: rights})
    execute(mq.MQCMD_SET_PROT_POLICY, policy | {mq.MQIA_SIGNATURE_ALGORITHM: 4})
    execute(mq.MQCMD_REFRESH_SECURITY, {mq.MQIACF_SECURITY_TYPE: mq.MQSECTYPE_CONNAUTH})
    assert len(lines("BYPCF")) == 3 and lines("BYPCF") == lines("BYMQSC")

    assert execute(mq.MQCMD_INQUIRE_CHLAUTH_RECS, channel)[0][mq.MQCACH_MCA_USER_ID] == "app"
    assert execute(mq.MQCMD_INQUIRE_PROT_POLICY, policy)[0][mq.MQIA_SIGNATURE_ALGORITHM] == 4
    entity = {mq.MQCACF_ENTITY_NAME: "ops", mq.MQIACF_ENTITY_TYPE: 2, mq.MQCACF_OBJECT_NAME: "BYPCF"}
    for command, parameters in [
        (mq.MQCMD_INQUIRE_AUTH_RECS, profile | {mq.MQIACF_AUTH_OPTIONS: mq.MQAUTHOPT_NAME_EXPLICIT}),
        (mq.MQCMD_INQUIRE_ENTITY_AUTH, entity | {mq.MQIACF_OBJECT_TYPE: mq.MQOT_Q}),
    ]:
        [found] = execute(command, parameters)
        assert sorted(found[mq.MQIACF_AUTHORIZATION_LIST]) == sorted(rights)

    execute(mq.MQCMD_SET_CHLAUTH_REC, channel | rule | {mq.MQIACF_ACTION: mq.MQACT_REMOVE})
    execute(mq.MQCMD_DELETE_AUTH_REC, record)
    execute(mq.MQCMD_DELETE_PROT_POLICY, policy)
    assert lines("BYPCF") == []


def test_a_user_gains_nothing_by_naming_an_administrator_in_the_descriptor(qmgr):
    port = qmgr.listen(secure=True)
    qmgr.mqsc(
        "DEFINE QLOCAL(Q)\nDEFINE QLOCAL(HIDDEN)\nDEFINE CHANNEL(C) CHLTYPE(SVRCONN)\n"
        "SET CHLAUTH(C) TYPE(ADDRESSMAP) ADDRESS('127.0.0.1') MCAUSER('clerk')\n"
        "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('clerk') AUTHADD(CONNECT,SETALL)\n"
        "SET AUTHREC PROFILE('SYSTEM.**') OBJTYPE(QUEUE) PRINCIPAL('clerk') AUTHADD(PUT,GET,SETALL,DSP)\n"
        "SET AUTHREC PROFILE(Q) OBJTYPE(QUEUE) PRINCIPAL('clerk') AUTHADD(DSP)"
    )
    with mqi.connect("QM1", channel="C", port=port) as conn:
        execute = pcf.Agent(conn)
        names = execute(mq.MQCMD_INQUIRE_Q_NAMES, {mq.MQCA_Q_NAME: "*"})[0][mq.MQCACF_Q_NAMES]
        assert "Q" in names and "HIDDEN" not in names
        posing = conn.open(pcf.COMMAND_QUEUE, mq.MQOO_OUTPUT | mq.MQOO_SET_ALL_CONTEXT)
        for user in ("mqm", getpass.getuser()):
            with mqi.fails(mq.MQRC_NOT_AUTHORIZED):
                delete = pcf.encode(mq.MQCMD_DELETE_Q, QUEUE)
                execute.send(delete, posing, options=mq.MQPMO_SET_ALL_CONTEXT, UserIdentifier=user)
        with mqi.fails(mq.MQRC_NOT_AUTHORIZED):
            escape(execute, "DELETE QLOCAL(Q)")

        # Nor can a response be steered to a queue that the user may not put to.
        ping = pcf.encode(mq.MQCMD_PING_Q_MGR, {})
        execute.commands.put(ping, Format="MQADMIN", MsgType=mq.MQMT_REQUEST, ReplyToQ="HIDDEN")
        qmgr.wait_for_log("AMQ8506")
    assert (qmgr.depth("Q"), qmgr.depth("HIDDEN")) == (0, 0)
