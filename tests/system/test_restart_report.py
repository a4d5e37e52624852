"""What would a restart lose? `tenace status`, endmqm's count and the report at the next start."""

import json
import re

import pytest
from harness import wait_until

import mqi


@pytest.fixture
def loaded(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(MIXED)\nDEFINE QLOCAL(HIGH) NPMCLASS(HIGH)\nDEFINE QLOCAL(EMPTY)")
    with mqi.connect("QM1") as conn:
        for queue, persistence, count in (("MIXED", 1, 2), ("MIXED", 0, 3), ("HIGH", 0, 4)):
            for _ in range(count):
                conn.put(queue, Persistence=persistence)
    return qmgr


def status(qmgr):
    return json.loads(qmgr.home.run("tenace", "status", "QM1", "--json", check=False).stdout)


def depths(report):
    return {queue["name"]: (queue["persistent"], queue["non_persistent"]) for queue in report["queues"]}


def start_report(qmgr):
    """What strmqm printed, which the log must hold too."""
    printed = qmgr.home.run("strmqm", "QM1").stdout
    assert all(line in qmgr.log() for line in printed.splitlines() if line.startswith("TEN"))
    return printed


def test_status_shows_both_depths_the_losses_and_failed_calls(loaded):
    with mqi.connect("QM1") as conn:
        for name, reason in (("EMPTY", 2033), ("EMPTY", 2033), ("MISSING", 2085)):
            with mqi.fails(reason):
                conn.get(name)
        conn.get("HIGH", syncpoint=True)
        report = status(loaded)
        conn.backout()
    assert depths(report) == {"EMPTY": (0, 0), "HIGH": (0, 3), "MIXED": (2, 3)}
    assert (report["lost_by_clean_stop"], report["lost_by_crash"], report["connections"]) == (3, 7, 1)
    failures = {failure["reason"]: failure["count"] for failure in report["failed_calls"]}
    assert (failures[2033], failures[2085]) == (2, 1)

    text = loaded.home.run("tenace", "status", "QM1").stdout
    assert re.search(r"MIXED +2 +3\n", text) and re.search(r"1 +2085 +MQRC_UNKNOWN_OBJECT_NAME", text)
    assert "A clean stop would lose 3 messages. A crash would lose 7 messages." in text


def test_a_clean_stop_says_what_it_drops_and_the_start_what_was_purged(loaded):
    assert "drops 3 non-persistent messages: 3 on MIXED. NPMCLASS(HIGH) keeps 4." in loaded.stop("-w").stdout
    report = start_report(loaded)
    assert "Queue MIXED: 2 persistent messages recovered, 3 non-persistent messages purged.\n" in report
    assert "Queue HIGH: 0 persistent messages recovered, 4 non-persistent messages kept" in report
    assert "EMPTY" not in report and "unexpectedly" not in report


def test_a_preemptive_stop_drops_npmclass_high_too(loaded):
    assert "drops 7 non-persistent messages: 4 on HIGH, 3 on MIXED.\n" in loaded.stop("-p").stdout
    assert "In all: 2 persistent messages recovered, 7 non-persistent messages purged.\n" in start_report(
        loaded
    )


def test_after_a_crash_the_last_known_counts_and_their_age_are_given_once(loaded):
    wait_until(lambda: json.loads((loaded.folder / "status.json").read_text())["lost_by_crash"] == 7)
    loaded.kill()
    last = status(loaded)
    assert (last["state"], last["running"], last["exact"]) == ("Ended unexpectedly", False, False)
    assert depths(last) == {"HIGH": (0, 4), "MIXED": (2, 3)}

    report = start_report(loaded)
    assert re.search(r"ended unexpectedly.* taken at 20\d\d-.*Z, \d+ seconds? ago", report)
    assert (
        "Queue MIXED: 2 persistent messages recovered, 3 non-persistent messages purged (last known" in report
    )
    loaded.kill()
    assert "purged" not in start_report(loaded)


@pytest.mark.parametrize("content", [b"", b'{"time_ms":17', b"\0" * 100, b"[" * 100000])
def test_a_damaged_file_of_counts_does_not_stop_the_start(loaded, content):
    loaded.kill()
    (loaded.folder / "status.json").write_bytes(content)
    report = start_report(loaded)
    assert "It left no count" in report and "Queue MIXED: 2 persistent messages recovered.\n" in report


def test_amqsput_to_a_default_queue_is_purged_and_the_log_explains(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(PLAIN)\nDEFINE QLOCAL(SAFE) DEFPSIST(YES)")
    for queue in ("PLAIN", "SAFE"):
        qmgr.home.run("amqsput", queue, "QM1", input="one\ntwo\n")
    qmgr.restart()
    assert (qmgr.depth("PLAIN"), qmgr.depth("SAFE")) == (0, 2)
    assert "Queue PLAIN: 0 persistent messages recovered, 2 non-persistent messages purged" in qmgr.log()
    assert "DEFPSIST(YES)" in qmgr.log()
