"""Which of several waiting gets takes a message."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import wait_until
from mqi_fixtures import CHANNEL

import mqi


@pytest.mark.parametrize("field", ["CorrelId", "MsgId"])
def test_a_get_that_waits_for_an_id_comes_before_one_that_waits_for_anything(client_site, field):
    name, waiting = client_site.define(), []

    def gets_under_way():
        return client_site.qmgr.mqsc(f"DISPLAY CHSTATUS({CHANNEL}) SUBSTATE").count("SUBSTATE(MQGET)")

    with ThreadPoolExecutor(2) as pool, mqi.connect("QM1") as conn:
        for match in ({}, {field: b"K"}):
            waiting.append(pool.submit(client_site.connect().open(name).get, wait_ms=60_000, **match))
            wait_until(lambda: gets_under_way() == len(waiting), "the get to wait")
        conn.put(name, "for K", **{field: b"K"})
        conn.put(name, "for anyone")
        assert [get.result().text for get in waiting] == ["for anyone", "for K"]
