"""Statistics messages, Reset Queue Statistics and resource topics, as IBM's own readers see them."""

import json
import subprocess
import urllib.request

import pcf
import pytest
from access import Guarded, allowed
from estate import Channel, await_messages
from harness import free_port, wait_until
from outside_readers import BINDINGS, as_user, read_pcf

import mqi
from mqi import mq

STATISTICS = "SYSTEM.ADMIN.STATISTICS.QUEUE"
RESET = "RESET QMGR TYPE(STATISTICS)"
MONITOR = "$SYS/MQ/INFO/QMGR/QM1/Monitor"


def work(qmgr, name="PAY"):
    """7 persistent puts, 2 of them by MQPUT1, and 3 others. A browse, a get and a failed get."""
    with mqi.connect(qmgr.name) as conn, conn.open(name) as queue:
        for persistence in [1] * 5 + [0] * 3:
            queue.put("x" * 10, Persistence=persistence)
        for _ in range(2):
            conn.put(name, "x" * 10, Persistence=1)
        queue.get(options=mq.MQGMO_BROWSE_FIRST)
        queue.get()
        assert queue.try_get(MsgId=b"none") is None


def statistics(qmgr, at_least):
    qmgr.mqsc(RESET)
    found = read_pcf(qmgr, STATISTICS, at_least)
    assert {(message.Type, message.Format) for message in found} == {(mq.MQCFT_STATISTICS, "MQADMIN")}
    return {message.Command: message.data for message in found}


def test_queue_and_mqi_statistics_count_by_persistence(qmgr):
    qmgr.mqsc(
        f"DEFINE QLOCAL(PAY) STATQ(ON)\nDEFINE QALIAS(IN) TARGET(PAY)\nDEFINE QLOCAL(QUIET)\n{RESET}\n"
        "ALTER QMGR STATMQI(ON)"
    )
    work(qmgr, "IN")
    found = statistics(qmgr, 2)
    (queue,) = found[mq.MQCMD_STATISTICS_Q][mq.MQGACF_Q_STATISTICS_DATA]
    expected = {
        mq.MQIAMO_PUTS: [3, 5],
        mq.MQIAMO_PUT1S: [0, 2],
        mq.MQIAMO64_PUT_BYTES: [30, 70],
        mq.MQIAMO_GETS: [0, 1],
        mq.MQIAMO_BROWSES: [0, 1],
        mq.MQIAMO_GETS_FAILED: 1,
    }
    calls = found[mq.MQCMD_STATISTICS_MQI]
    assert {key: queue[key] for key in expected} == {key: calls[key] for key in expected} == expected
    assert [queue[key] for key in (mq.MQCA_Q_NAME, mq.MQIAMO_Q_MIN_DEPTH, mq.MQIAMO_Q_MAX_DEPTH)] == [
        "PAY",
        0,
        10,
    ]
    assert (calls[mq.MQIAMO_CONNS], calls[mq.MQIAMO_DISCS], calls[mq.MQIAMO_OPENS][mq.MQOT_Q]) == (
        1,
        [1, 0, 0],
        1,
    )


def test_many_queues_take_several_messages_and_a_stop_sends_the_last(qmgr):
    names = [f"Q{number:03}" for number in range(150)]
    qmgr.mqsc(
        f"ALTER QLOCAL({STATISTICS}) DEFPSIST(YES)\n"
        + "".join(f"DEFINE QLOCAL({n}) STATQ(ON)\n" for n in names)
    )
    with mqi.connect("QM1") as conn:
        for name in names:
            conn.put(name)
    qmgr.restart()
    groups = [message.data[mq.MQGACF_Q_STATISTICS_DATA] for message in read_pcf(qmgr, STATISTICS, 2)]
    assert [[group[mq.MQCA_Q_NAME] for group in each] for each in groups] == [names[:100], names[100:]]


def test_channel_statistics_agree_at_both_ends_and_come_by_the_interval(home):
    a, b = home.create("A"), home.create("B")
    b.mqsc("DEFINE QLOCAL(IN)\nALTER QMGR STATCHL(MEDIUM)")
    channel = Channel(a, b, sender="STATCHL(HIGH) BATCHSZ(4)", start=False)
    with mqi.connect("A") as conn:
        for _ in range(10):
            conn.put("IN", "x" * 100, qmgr="B", Persistence=1)
    channel.start()
    await_messages(b, "IN", 10)
    channel.stop()
    for end, partner in (a, "B"), (b, "A"):
        end.mqsc("ALTER QMGR STATINT(1)")
        (message,) = read_pcf(end, STATISTICS)
        (data,) = message.data[mq.MQGACF_CHL_STATISTICS_DATA]
        keys = mq.MQCA_REMOTE_Q_MGR_NAME, mq.MQIAMO_MSGS, mq.MQIAMO64_BYTES, mq.MQIAMO_FULL_BATCHES
        assert [data[key] for key in (*keys, mq.MQIAMO_INCOMPLETE_BATCHES)] == [partner, 10, 5280, 2, 1]
    b.mqsc("ALTER QLOCAL(IN) STATQ(ON)")
    work(b, "IN")
    assert read_pcf(b, STATISTICS)[0].Command == mq.MQCMD_STATISTICS_Q


def test_reset_queue_statistics_gives_the_counts_since_the_last(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(PAY)\nDEFINE QALIAS(PAY.ALIAS) TARGET(PAY)")
    work(qmgr)
    with mqi.connect("QM1") as conn:
        execute = pcf.Agent(conn)
        for expected in [10, 10, 1], [9, 0, 0]:
            (answer,) = execute(mq.MQCMD_RESET_Q_STATS, {mq.MQCA_Q_NAME: "PAY*"})
            assert [answer[key] for key in (mq.MQIA_HIGH_Q_DEPTH, 37, 38)] == expected
        with mqi.fails(mq.MQRC_UNKNOWN_OBJECT_NAME):
            execute(mq.MQCMD_RESET_Q_STATS, {mq.MQCA_Q_NAME: "NONE"})


def test_metadata_goes_to_a_new_subscriber_alone_and_no_wildcard_from_above_sees_it(qmgr):
    with mqi.connect("QM1") as conn:
        everything, first = conn.subscribe("#"), conn.subscribe(f"{MONITOR}/METADATA/CLASSES")
        assert first.queue.get().md.Persistence == 0
        assert len(conn.subscribe(f"{MONITOR}/METADATA/STATQ/#").queue.drain()) == 6
        assert first.queue.try_get() is None and everything.queue.try_get() is None


def test_only_a_right_on_the_branch_itself_opens_it(qmgr):
    guarded = Guarded(qmgr, ann=[])
    for topic, opens in (("SYSTEM.BASE.TOPIC", False), ("SYSTEM.ADMIN.TOPIC", True)):
        qmgr.mqsc(f"SET AUTHREC PROFILE({topic}) OBJTYPE(TOPIC) PRINCIPAL('ann') AUTHADD(PUB,SUB)")
        with guarded.connect("ann") as conn:
            assert allowed(lambda: conn.subscribe("news"))
            assert allowed(lambda: conn.subscribe(f"{MONITOR}/METADATA/CLASSES")) == opens
            assert allowed(lambda: conn.publish(f"{MONITOR}/CPU/SystemSummary")) == opens


def test_amqsevt_gives_figures_their_labels(qmgr):
    topic = f"{MONITOR}/STATMQI/CONNDISC"
    reader = qmgr.home.spawn(
        "amqsevt", "-m", "QM1", "-t", topic, "-o", "json_compact", stdout=subprocess.PIPE
    )
    assert json.loads(reader.stdout.readline())["eventData"]["MQDISCcount"] == 0


class Exporter:
    """IBM's mq_prometheus. Its counters give the rise since the last scrape, so this adds them up."""

    def __init__(self, qmgr, *flags):
        self.port, self.totals = free_port(), {}
        self.process = qmgr.home.spawn(
            *as_user(BINDINGS / "go/mq_prometheus", f"-ibmmq.queueManager={qmgr.name}", *flags),
            "-ibmmq.httpListenHost=127.0.0.1",
            f"-ibmmq.httpListenPort={self.port}",
            "-ibmmq.monitoredQueues=PAY*",
        )
        wait_until(self.scrape, "the exporter")
        self.scrape()  # It discards its first collection.

    def scrape(self):
        assert self.process.poll() is None
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self.port}/metrics") as response:
                lines = [line for line in response.read().decode().splitlines() if line.startswith("ibmmq_")]
        except OSError:
            return None
        self.last = {line.rpartition(" ")[0]: float(line.rpartition(" ")[2]) for line in lines}
        for sample, value in self.last.items():
            self.totals[sample] = self.totals.get(sample, 0) + value
        return self.last

    def find(self, samples, name, *labels):
        found = [
            v for s, v in samples.items() if s.startswith(f"ibmmq_{name}{{") and all(x in s for x in labels)
        ]
        return found[0] if found else None

    def total(self, name, *labels):
        return self.find(self.totals, name, *labels)

    def now(self, name, *labels):
        return self.find(self.last, name, *labels)


def test_ibms_exporter_with_its_default_settings_counts_exactly(qmgr):
    qmgr.mqsc("DEFINE QLOCAL('PAY/EUR')")
    exporter, queue = Exporter(qmgr), 'queue="PAY/EUR"'
    work(qmgr, "PAY/EUR")
    wait_until(lambda: exporter.scrape() and exporter.now("queue_depth", queue) == 9, "a publication")
    wait_until(lambda: exporter.scrape() and exporter.total("queue_mqput_mqput1_count", queue) == 10)
    counts = ["mqput_persistent", "mqput_non_persistent", "mqput1_persistent", "destructive_mqget_persistent"]
    assert [exporter.total(f"queue_{name}_message_count", queue) for name in counts] == [5, 3, 2, 1]
    assert exporter.total("qmgr_persistent_message_mqput_count") == 5
    assert (
        exporter.total("qmgr_ram_total_bytes") > 0 and exporter.total("qmgr_log_physical_written_bytes") > 0
    )


def test_ibms_exporter_reads_statistics_and_channel_states(home):
    qmgr, partner = home.create("QM1"), home.create("QM2")
    channel = Channel(qmgr, partner)
    channel.reaches("RUNNING")
    qmgr.mqsc("DEFINE QLOCAL(PAY)\nALTER QMGR STATQ(ON) STATMQI(ON) MAXHANDS(1000)")
    exporter = Exporter(qmgr, "-ibmmq.useStatistics", "-ibmmq.useStatus", "-ibmmq.monitoredChannels=QM1.*")
    assert exporter.now("channel_status", "QM1.TO.QM2") == mq.MQCHS_RUNNING
    work(qmgr)
    channel.stop()
    qmgr.mqsc(RESET)
    exporter.scrape()
    counts = [
        "mqput_persistent_message_count",
        "mqput_non_persistent_message_count",
        "mqput1_persistent_message_count",
        "depth",
    ]
    assert [exporter.now(f"queue_{name}", 'queue="PAY"') for name in counts] == [5, 3, 2, 9]
    assert exporter.now("channel_status", "QM1.TO.QM2") == mq.MQCHS_STOPPED


def test_a_group_publishes_its_replicas_and_a_full_subscriber_makes_no_dead_letter(group):
    active = group.active()
    active.mqsc(
        "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)\nDEFINE QLOCAL(FULL) MAXDEPTH(0)\nDEFINE QLOCAL(LAG)\n"
        f"DEFINE SUB(A) TOPICSTR('{MONITOR}/CPU/#') DEST(FULL)\n"
        f"DEFINE SUB(B) TOPICSTR('{MONITOR}/NHAREPLICA/#/REPLICATION') DEST(LAG)"
    )
    found = read_pcf(active, "LAG", 2)
    assert {m.data[mq.MQCACF_NHA_INSTANCE_NAME] for m in found} == {m.instance for m in group.replicas()}
    active.wait_for_log("TEN2006")
    assert active.depth("SYSTEM.DEAD.LETTER.QUEUE") == 0


@pytest.mark.parametrize(
    ("command", "cure"),
    [
        ("RESET QMGR TYPE(ADVANCELOG)", "reclaims its own space"),
        ("REFRESH QMGR TYPE(CONFIGEV)", "CONFIGEV(ENABLED)"),
    ],
)
def test_a_reset_or_refresh_that_cannot_work_says_why(qmgr, command, cure):
    assert cure in qmgr.mqsc(command, check=False)
