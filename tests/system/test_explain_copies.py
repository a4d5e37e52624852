"""Stream copies and expiry caps, as `tenace explain` and `tenace audit` show them."""

from xml.etree import ElementTree

import pytest
from auditing import Offline, keys, receiver, sender
from test_explain import names

ARCHIVED = {
    "A": "DEFINE QLOCAL(PAY) STREAMQ(COPY) STRMQOS(MUSTDUP) CAPEXPRY(600)\n"
    "DEFINE QREMOTE(COPY) RNAME(NEWS) RQMNAME(B) DEFPSIST(YES)\n" + sender("B", "A.B"),
    "B": "DEFINE TOPIC(ALL) TOPICSTR('pay') CAPEXPRY(9000)\nDEFINE TOPIC(EU) TOPICSTR('pay/eu')\n"
    "DEFINE QALIAS(NEWS) TARGTYPE(TOPIC) TARGET(EU)\nDEFINE QLOCAL(ARCHIVE) CAPEXPRY(75)\n"
    "DEFINE SUB(S) TOPICSTR('pay/#') DEST(ARCHIVE)\n" + receiver("A.B"),
}


@pytest.fixture
def offline(home):
    return Offline(home)


def test_a_copy_is_followed_over_a_channel_and_through_a_topic(offline):
    explanation = offline.explanation(ARCHIVED, "A", "PAY")
    stream = explanation["stream"]
    assert (stream["strmqos"], stream["persistent"], stream["outcome"]) == ("MUSTDUP", False, "delivered")
    assert names(stream) == ["COPY@A", "B@A", "NEWS@B", "EU@B"]
    assert not any(step["decides"] for step in stream["path"])
    [subscription] = stream["subscriptions"]
    caps = [part["expiry_cap"] for part in (explanation, stream, subscription)]
    assert [(cap["name"], cap["tenths"]) for cap in caps] == [("PAY", 600), ("ALL", 9000), ("ARCHIVE", 75)]


def test_the_text_shows_the_copy_below_its_queue(offline):
    text = offline.explain(ARCHIVED, "A", "PAY").stdout
    assert text.index("QLOCAL(PAY)") < text.index("STRMQOS(MUSTDUP)") < text.index("QLOCAL(ARCHIVE) on B")
    for sentence in (
        "The message expires within 60 s, persistent or not: QLOCAL(PAY) has CAPEXPRY(600).",
        "has the original's persistence: with an untouched MQMD it is not persistent.",
        "The copy expires within 900 s, persistent or not: TOPIC(ALL) on B has CAPEXPRY(9000).",
    ):
        assert sentence in " ".join(text.split())


def test_the_audit_lists_each_copy_with_its_persistence(offline):
    assert "to TOPIC(EU) on B, MUSTDUP, by default not persistent" in offline.audit(ARCHIVED).stdout


def test_the_picture_has_a_row_for_the_copy(offline):
    picture = ElementTree.fromstring(offline.audit(ARCHIVED, "--svg").stdout)
    words = {node.text for node in picture.iter()}
    assert {"as its original", "STRMQOS(MUSTDUP)", "QLOCAL, CAPEXPRY(600)"} <= words


@pytest.mark.parametrize(("quality", "refused"), [("BESTEF", False), ("MUSTDUP", True)])
def test_a_copy_that_leads_nowhere_refuses_the_put_only_under_mustdup(qmgr, offline, quality, refused):
    qmgr.mqsc(f"DEFINE QLOCAL(Q) STREAMQ(GONE) STRMQOS({quality})")
    explanation = offline.explanation({}, "QM1", "Q")
    assert (explanation["stream"]["outcome"], explanation["stream"]["reason"]) == ("broken", 2085)
    assert explanation["results"]["MQPER_PERSISTENT"]["refused"] is refused


def test_two_queues_that_stream_to_each_other_over_channels_are_reported(offline):
    def site(here, there):
        return (
            f"DEFINE QLOCAL(Q) STREAMQ(AWAY)\nDEFINE QREMOTE(AWAY) RNAME(Q) RQMNAME({there})\n"
            + sender(there, f"{here}.{there}")
            + receiver(f"{there}.{here}")
        )

    report = offline.report({"A": site("A", "B"), "B": site("B", "A")})
    assert keys(report, "error") == [("broken-stream", "A", "Q"), ("broken-stream", "B", "Q")]
    assert "copied for ever" in report["findings"][0]["message"]


def test_the_console_draws_the_copy_and_the_cap(web, browser):
    web.qmgr.mqsc(ARCHIVED["B"] + "DEFINE QLOCAL(PAY) DEFPSIST(YES) STREAMQ(NEWS) CAPEXPRY(600)")
    browser.log_in(web, "queues/PAY")
    browser.find(".route-note", "It expires within 60 s: PAY has CAPEXPRY.")
    assert browser.find(".route-note", "STRMQOS(BESTEF)").text.split()[-1] == "persistent"
    browser.find(".route li", "ARCHIVE")
