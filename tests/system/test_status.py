"""The status of queues, channels, topics and the queue manager, as monitors ask for it."""

import datetime
import re
import socket

import pcf
import pytest
from estate import Channel, admit, await_messages
from harness import wait_until
from outside_readers import PYTHON, SOURCES, read_pcf

import mqi
from mqi import mq
from web import PASSWORD

# What IBM documents for Linux.
FIELDS = {
    "QSTATUS(QM2)": """
        CURDEPTH CURFSIZE CURMAXFS IPPROCS LGETDATE LGETTIME LPUTDATE LPUTTIME MEDIALOG MONQ MSGAGE OPPROCS
        QTIME UNCOM""",
    "QSTATUS(QM2) TYPE(HANDLE)": """
        APPLDESC APPLTAG APPLTYPE ASTATE BROWSE CHANNEL CONNAME HSTATE INPUT INQUIRE OUTPUT PID QMURID SET
        TID URID URTYPE USERID""",
    "CHSTATUS(QM1.TO.QM2)": """
        BATCHES BATCHSZ BUFSRCVD BUFSSENT BYTSRCVD BYTSSENT CHSTADA CHSTATI COMPHDR COMPMSG COMPRATE
        COMPTIME CURLUWID CURMSGS CURSEQNO EXITTIME HBINT INDOUBT JOBNAME LOCLADDR LONGRTS LSTLUWID LSTMSGDA
        LSTMSGTI LSTSEQNO MCASTAT MONCHL MSGS NETTIME NPMSPEED RPRODUCT RQMNAME RVERSION SECPROT SHORTRTS
        SSLCERTI SSLCIPH SSLKEYDA SSLKEYTI SSLPEER SSLRKEYS STATCHL STATUS STOPREQ SUBSTATE XBATCHSZ XQMSGSA
        XQTIME""",
    "QMSTATUS": """
        ARCHLOG ARCHSZ AUTOCLUS CHINIT CHKPTCNT CHKPTOPS CHKPTSZ CMDSERV CONNS CURRLOG DATFSSZ DATFSUSE
        DATPATH DISKLSN GRPLSN GRPNAME GRPROLE HOSTNAME INSTANCE INSTDESC INSTNAME INSTPATH LDAPCONN
        LOGEXTSZ LOGFSSZ LOGFSUSE LOGINUSE LOGPATH LOGPRIM LOGSEC LOGSTRDA LOGSTRL LOGSTRTI LOGTYPE LOGUTIL
        MEDIALOG MEDIASZ QMFSENC QMFSSZ QMFSUSE QUORUM RECLOG RECSZ REUSESZ STANDBY STARTDA STARTTI
        UNICLUS""",
    "CONN(*) TYPE(ALL)": """
        APPLDESC APPLTAG APPLTYPE ASTATE CHANNEL CLIENTID CONNAME CONNOPTS CONNTAG DEST DESTQMGR EXTURID
        HSTATE OBJNAME OBJTYPE OPENOPTS PID QMURID READA SUBID SUBNAME TID TOPICSTR UOWLOG UOWLOGDA UOWLOGTI
        UOWSTATE UOWSTDA UOWSTTI URTYPE USERID""",
    "SBSTATUS": """
        ACTCONN DURABLE LMSGDATE LMSGTIME MCASTREL NUMMSGS RESMDATE RESMTIME SUBID SUBTYPE SUBUSER
        TOPICSTR""",
    "TPSTATUS('news')": """
        ADMIN CAPEXPRY CLROUTE CLUSTER COMMINFO DEFPRESP DEFPRTY DEFPSIST DURSUB MCAST MDURMDL MNDURMDL
        NPMSGDLV PMSGDLV PUB PUBCOUNT PUBSCOPE RETAINED SUB SUBCOUNT SUBSCOPE USEDLQ""",
    "TPSTATUS('news') TYPE(SUB)": """
        ACTCONN DURABLE LMSGDATE LMSGTIME MCASTREL NUMMSGS RESMDATE RESMTIME SUBID SUBTYPE SUBUSER""",
    "TPSTATUS('news') TYPE(PUB)": """
        ACTCONN LPUBDATE LPUBTIME MCASTREL NUMPUBS""",
    "PUBSUB": """
        QMNAME STATUS SUBCOUNT TPCOUNT TYPE""",
}


def shown(qmgr, what):
    """The fields of each record."""
    records = re.split(r"AMQ\d+I:.*", qmgr.mqsc(f"DISPLAY {what}"))[1:]
    return [dict(re.findall(r"(\w+)\((.*?)\)(?=\s)", record)) for record in records]


@pytest.fixture
def busy(web):
    """A channel from QM1 that has sent 10 messages in batches of 5."""
    partner = web.qmgr.home.create("QM2")
    partner.mqsc("DEFINE QLOCAL(IN)")
    both = "COMPMSG(ZLIBFAST) BATCHSZ(5)"
    channel = Channel(web.qmgr, partner, sender=both, receiver=both, start=False)
    with mqi.connect("QM1") as conn:
        for _ in range(10):
            conn.put("IN", "x" * 1000, qmgr="QM2", Persistence=1)
    channel.start()
    await_messages(partner, "IN", 10)
    wait_until(lambda: channel.status("BATCHES") == "2")
    return channel


def test_every_documented_field_is_there_in_mqsc_and_over_rest(web, busy):
    with mqi.connect("QM1") as conn:
        conn.subscribe("news")
        conn.open_topic("news")
        for what, fields in FIELDS.items():
            assert set(fields.split()) <= {
                name for record in shown(web.qmgr, " ".join([what, *fields.split()])) for name in record
            }
            noun, name, kind = re.fullmatch(r"(\w+)(?:\('?(.*?)'?\))?(?: TYPE\((\w+)\))?", what).groups()
            request = {"command": "display", "qualifier": noun, "name": name, "responseParameters": ["all"]}
            answer = web.command({"type": "runCommandJSON", **request, "parameters": kind and {"type": kind}})
            members = {name for each in answer["commandResponse"] for name in each["parameters"]}
            assert set(fields.lower().split()) <= members, what


def test_a_channels_figures_are_measured_and_agree_at_both_ends(busy):
    (sender,), (receiver,) = (shown(end, f"CHSTATUS({busy.name}) ALL") for end in (busy.source, busy.target))
    assert int(sender["BUFSSENT"]) >= 12 and sender["BUFSRCVD"] == receiver["BUFSSENT"]
    for end in sender, receiver:
        assert (end["XBATCHSZ"], end["MCASTAT"], end["SECPROT"], end["EXITTIME"]) == (
            "5,5",
            "RUNNING",
            "NONE",
            " , ",
        )
        assert 60 < int(end["COMPRATE"].split(",")[0]) < 100 and len(end["JOBNAME"]) == 16
    assert int(sender["NETTIME"].split(",")[0]) > 0 and int(sender["XQTIME"].split(",")[0]) > 0
    busy.stop()
    (stopped,) = shown(busy.source, f"CHSTATUS({busy.name}) ALL")
    assert (stopped["MCASTAT"], stopped["NETTIME"], stopped["JOBNAME"]) == ("NOT RUNNING", " , ", " ")


def test_a_queue_tells_its_size_and_how_long_messages_waited(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(CAPPED) MAXFSIZE(20)")
    with mqi.connect("QM1") as conn:

        def status(name):
            # As Datadog asks.
            request = {
                mq.MQCA_Q_NAME: name,
                mq.MQIA_Q_TYPE: mq.MQQT_ALL,
                mq.MQIACF_Q_STATUS_ATTRS: mq.MQIACF_ALL,
            }
            (answer,) = execute(mq.MQCMD_INQUIRE_Q_STATUS, request)
            return [
                answer[key]
                for key in (
                    mq.MQIACF_CUR_Q_FILE_SIZE,
                    mq.MQIACF_CUR_MAX_FILE_SIZE,
                    mq.MQIACF_Q_TIME_INDICATOR,
                )
            ]

        execute = pcf.Agent(conn)
        assert status("CAPPED") == [0, 20, [-1, -1]]
        conn.put("Q", b"x" * 2_500_000)
        assert status("Q") == [3, -1, [-1, -1]]
        wait_until(lambda: qmgr.attribute("QSTATUS(Q)", "MSGAGE") != "0")
        conn.get("Q")
        size, _, (recent, longer) = status("Q")
        assert size == 0 and recent == longer > 0


def test_topics_tell_of_their_publishers_subscribers_and_retained_publications(qmgr):
    (before,) = shown(qmgr, "PUBSUB ALL")
    with mqi.connect("QM1") as conn:
        conn.subscribe("news/eu/fr")
        conn.subscribe("news/eu/fr")
        publisher = conn.open_topic("news/eu/fr")
        for _ in range(3):
            publisher.put()
        conn.publish("news/us/ny", options=mq.MQPMO_RETAIN)
        counts = [
            [each[key] for key in ("TOPICSTR", "PUBCOUNT", "SUBCOUNT", "RETAINED")]
            for each in shown(qmgr, "TPSTATUS('news/#') ALL")
        ]
        assert counts == [["news/eu/fr", "1", "2", "NO"], ["news/us/ny", "0", "0", "YES"]]
        assert [each["NUMMSGS"] for each in shown(qmgr, "TPSTATUS('+/eu/+') TYPE(SUB) ALL")] == ["3", "3"]
        (publishing,) = pcf.Agent(conn)(
            mq.MQCMD_INQUIRE_TOPIC_STATUS,
            {mq.MQCA_TOPIC_STRING: "#", mq.MQIACF_TOPIC_STATUS_TYPE: mq.MQIACF_TOPIC_PUB},
        )
        assert (publishing[mq.MQCA_TOPIC_STRING], publishing[mq.MQIACF_PUBLISH_COUNT]) == ("news/eu/fr", 3)
        (after,) = shown(qmgr, "PUBSUB ALL")
    assert [int(after[key]) - int(before[key]) for key in ("SUBCOUNT", "TPCOUNT")] == [2, 5]
    assert (after["STATUS"], after["TYPE"]) == ("ACTIVE", "LOCAL")
    assert "No topic string" in qmgr.mqsc("DISPLAY TPSTATUS('news/#') TYPE(PUB)", check=False)


def test_the_requests_of_opentelemetrys_collector_get_every_field_that_it_reads(web, busy):
    """It drops a whole group of metrics for one field that is absent, or one time that it cannot parse."""
    qmgr = web.qmgr
    port = qmgr.listen()
    qmgr.mqsc(
        "ALTER QMGR CONFIGEV(ENABLED)\nDEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n"
        "DEFINE CHANNEL(OFF) CHLTYPE(RCVR)\n"
        "STOP CHANNEL(OFF)\nDEFINE SUB(S) TOPICSTR('news') DEST(Q)\nCLEAR QLOCAL(SYSTEM.ADMIN.CONFIG.EVENT)"
    )
    admit(qmgr, "APP")

    def selectors(names):
        return [getattr(mq, name) for name in names.split()]

    channel = selectors(
        "MQCACH_CHANNEL_NAME MQCACH_CONNECTION_NAME MQIACH_CHANNEL_TYPE MQIACH_MSGS MQIACH_CHANNEL_STATUS "
        "MQIACH_BYTES_SENT MQIACH_BYTES_RECEIVED MQIACH_BUFFERS_SENT MQIACH_BUFFERS_RECEIVED "
        "MQCACH_CHANNEL_START_DATE MQCACH_CHANNEL_START_TIME MQCACH_MCA_JOB_NAME"
    )
    sharing = selectors("MQIACH_CURRENT_SHARING_CONVS MQIACH_MAX_SHARING_CONVS")
    queue = selectors(
        "MQCA_Q_NAME MQIA_USAGE MQIA_Q_TYPE MQIA_CURRENT_Q_DEPTH MQIA_MAX_Q_DEPTH MQIA_OPEN_INPUT_COUNT "
        "MQIA_OPEN_OUTPUT_COUNT MQIA_Q_SERVICE_INTERVAL MQIA_Q_SERVICE_INTERVAL_EVENT"
    )
    queue_status = selectors(
        "MQCA_Q_NAME MQIACF_CUR_Q_FILE_SIZE MQIACF_CUR_MAX_FILE_SIZE MQIACF_OLDEST_MSG_AGE "
        "MQIACF_UNCOMMITTED_MSGS MQIACF_Q_TIME_INDICATOR MQIA_CURRENT_Q_DEPTH"
    )
    manager = selectors(
        "MQIACF_Q_MGR_STATUS MQIACF_CONNECTION_COUNT MQIACF_RESTART_LOG_SIZE MQIACF_REUSABLE_LOG_SIZE "
        "MQIACF_ARCHIVE_LOG_SIZE MQIACF_MEDIA_LOG_SIZE MQCACF_HOST_NAME MQCACF_CURRENT_LOG_EXTENT_NAME "
        "MQCACF_Q_MGR_START_DATE MQCACF_Q_MGR_START_TIME"
    )
    listener, everything = selectors("MQCACH_LISTENER_NAME MQIACH_LISTENER_STATUS"), [mq.MQIACF_ALL]
    with mqi.connect("QM1", channel="APP", port=port) as conn:
        agent = pcf.Agent(conn)

        def ask(command, needed, **parameters):
            answers = agent(command, {getattr(mq, name): value for name, value in parameters.items()})
            assert all(set(needed) <= answer.keys() for answer in answers) and answers[0]
            return answers

        (status,) = ask(mq.MQCMD_INQUIRE_Q_MGR_STATUS, manager, MQIACF_Q_MGR_STATUS_ATTRS=everything)
        assert status[mq.MQCACF_HOST_NAME] == socket.gethostname()
        ask(mq.MQCMD_INQUIRE_Q_MGR, [mq.MQIA_STATISTICS_INTERVAL], MQIACF_Q_MGR_ATTRS=everything)
        channels = ask(
            mq.MQCMD_INQUIRE_CHANNEL_STATUS,
            channel,
            MQCACH_CHANNEL_NAME="*",
            MQIACH_CHANNEL_INSTANCE_TYPE=mq.MQOT_CURRENT_CHANNEL,
            MQIACH_CHANNEL_INSTANCE_ATTRS=channel + sharing,
        )
        assert [each[mq.MQCACH_CHANNEL_NAME] for each in channels] == ["APP", "OFF", "QM1.TO.QM2"]
        assert channels[0][mq.MQIACH_BUFFERS_RECEIVED] > 5 and channels[0][sharing[0]] == 1
        for each in channels:
            started = each[mq.MQCACH_CHANNEL_START_DATE] + each[mq.MQCACH_CHANNEL_START_TIME]
            datetime.datetime.strptime(started, "%Y-%m-%d%H.%M.%S")
        ask(
            mq.MQCMD_INQUIRE_CHANNEL,
            [mq.MQIACH_MAX_INSTANCES],
            MQCACH_CHANNEL_NAME="APP",
            MQIACF_CHANNEL_ATTRS=everything,
        )
        ask(mq.MQCMD_INQUIRE_Q, queue, MQCA_Q_NAME="Q*", MQIA_Q_TYPE=mq.MQQT_ALL, MQIACF_Q_ATTRS=queue)
        ask(
            mq.MQCMD_INQUIRE_Q_STATUS,
            queue_status,
            MQCA_Q_NAME="Q*",
            MQIACF_Q_STATUS_ATTRS=[*queue_status, mq.MQIACF_EXPIRY_Q_COUNT],
        )
        ask(
            mq.MQCMD_RESET_Q_STATS,
            selectors("MQIA_HIGH_Q_DEPTH MQIA_MSG_DEQ_COUNT MQIA_MSG_ENQ_COUNT"),
            MQCA_Q_NAME="Q*",
        )
        ask(
            mq.MQCMD_INQUIRE_LISTENER_STATUS,
            listener,
            MQCACH_LISTENER_NAME="*",
            MQIACF_LISTENER_STATUS_ATTRS=listener,
        )
        ask(mq.MQCMD_INQUIRE_TOPIC_STATUS, [mq.MQIA_PUB_COUNT, mq.MQIA_SUB_COUNT], MQCA_TOPIC_STRING="#")
        agent(
            mq.MQCMD_REFRESH_Q_MGR,
            {mq.MQIACF_REFRESH_TYPE: mq.MQRT_CONFIGURATION, mq.MQIACF_OBJECT_TYPE: mq.MQOT_Q_MGR},
        )
    refreshed = read_pcf(qmgr, "SYSTEM.ADMIN.CONFIG.EVENT", 2)[-1]
    assert (refreshed.Reason, refreshed.data[mq.MQIA_MAX_HANDLES]) == (mq.MQRC_CONFIG_REFRESH_OBJECT, 256)


def test_pymqrest_reads_and_changes_each_kind_of_object(web):
    done = web.qmgr.home.run(
        PYTHON, SOURCES / "administer.py", f"{web.url}/ibmmq/rest/v2", "QM1", "admin", PASSWORD
    )
    assert len(done.stdout.split()) == 14


def test_tenaces_own_fields_come_over_rest_only_when_named(web):
    def members(*asked):
        request = {"command": "display", "qualifier": "qlocal", "name": "Q", "responseParameters": asked}
        return web.command({"type": "runCommandJSON", **request})["commandResponse"][0]["parameters"]

    assert "reqpsist" not in members("all") and {"reqpsist", "defpsist"} <= members("all", "reqpsist").keys()


def test_the_channel_subscription_and_queue_resources(web, busy):
    def resource(path, **how):
        return web.request("GET", f"/ibmmq/rest/v1/admin/qmgr/QM1/{path}", **how)

    (channel,) = resource(f"channel/{busy.name}?attributes=batch.messageLimit,compression&status=*").json()[
        "channel"
    ]
    assert channel["sender"] == {
        "connection": [{"host": "127.0.0.1", "port": busy.port}],
        "transmissionQueueName": "QM2",
    }
    assert (channel["batch"], channel["compression"]["message"]) == ({"messageLimit": 5}, ["zlibfast"])
    (current,), (saved,) = channel["currentStatus"], channel["savedStatus"]
    assert (current["state"], current["extended"]["messageCount"], current["agent"]["running"]) == (
        "running",
        10,
        True,
    )
    assert current["monitoring"]["messagesInBatch"] == {"shortSamplePeriod": 5, "longSamplePeriod": 5}
    assert saved["batch"]["sequenceNumber"]["last"] == 10
    assert [each["name"] for each in resource("channel?type=receiver").json()["channel"]] == [
        "SYSTEM.AUTO.RECEIVER",
        "SYSTEM.DEF.RECEIVER",
    ]
    assert resource("channel?name=NO*").json() == {"channel": []}
    assert [resource(path).status for path in ("channel/NO", "subscription/NO", "channel?type=odd")] == [
        404,
        404,
        400,
    ]
    web.add_user("clerk")
    web.qmgr.mqsc(
        "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('clerk') AUTHADD(CONNECT)\n"
        "DEFINE SUB('eu/all') TOPICSTR('news/#') DEST(Q)"
    )
    assert resource(f"channel/{busy.name}", user="clerk").status == 403

    (subscription,) = resource("subscription/eu%2Fall?attributes=*").json()["subscription"]
    assert (subscription["resolvedTopicString"], subscription["destination"]["name"]) == ("news/#", "Q")
    assert subscription["general"] == {
        "isDurable": True,
        "type": "administrative",
        "usesCharacterWildcard": False,
    }
    assert [
        each["name"] for each in resource(f"subscription?id={subscription['id']}").json()["subscription"]
    ] == ["eu/all"]

    (queue,) = resource("queue/QM2?status=*").json()["queue"]
    assert (queue["status"]["uncommittedMessages"], queue["status"]["openInputCount"]) == (0, 1)
    datetime.datetime.fromisoformat(queue["status"]["lastGet"])
