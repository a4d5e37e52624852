"""Metrics, probes, the JSON log and systemd's readiness."""

import json
import re
import socket
import subprocess

import pytest
from harness import PATIENCE, ROOT, free_port

import mqi
from web import Web, tool

ALERTS = ROOT / "packaging" / "alerts.yml"


def test_metrics_say_what_happened(web):
    web.qmgr.mqsc(
        "DEFINE QLOCAL(DLQ)\nALTER QMGR DEADQ(DLQ)\nDEFINE CHANNEL(IN) CHLTYPE(RCVR)\nSTOP CHANNEL(IN)"
    )
    web.put("Q", persistence="persistent")
    web.put("Q")
    web.put("NONE")
    web.qmgr.home.run("amqsput", "Q", "QM1", input="a\nb\n")
    text = web.request("GET", "/metrics").text
    samples = dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))

    def value(name, /, **labels):
        pairs = ",".join(f'{label}="{each}"' for label, each in {"qmgr": "QM1", **labels}.items())
        return float(samples[f"tenace_{name}{{{pairs}}}"])

    assert value("queue_depth", queue="Q", persistence="persistent") == 1
    assert value("queue_depth", queue="Q", persistence="non_persistent") == 3
    assert value("queue_puts_total", queue="Q") == 4
    assert value("defaulted_puts_total", application="amqsput", queue="Q") == 2
    assert value("rest_unstated_puts_total", user="admin", queue="Q") == 1
    assert value("failed_calls_total", reason=2085, name="MQRC_UNKNOWN_OBJECT_NAME") == 1
    assert value("channel_state", channel="IN", type="RCVR", state="stopped") == 1
    assert (
        value("store_sync_duration_seconds_count")
        == value("store_sync_duration_seconds_bucket", le="+Inf")
        > 0
    )
    assert value("store_sync_duration_seconds_sum") > 0 and value("store_size_bytes") > 0

    families = set(re.findall(r"# TYPE (\w+)", text))
    assert {
        name.removesuffix("_bucket") for name in re.findall(r"tenace_\w+", ALERTS.read_text())
    } <= families
    assert families == set(re.findall(r"`(tenace_\w+)`", (ROOT / "docs/monitoring.md").read_text()))


def test_promtool_accepts_the_metrics_and_the_alert_rules(web):
    home = web.qmgr.home
    web.put("Q")
    web.qmgr.home.run("amqsput", "Q", "QM1", input="a\n")
    checked = home.run(tool("promtool"), "check", "metrics", input=web.request("GET", "/metrics").text)
    assert checked.stdout + checked.stderr == ""
    home.run(tool("promtool"), "check", "rules", ALERTS)


def test_every_query_of_the_dashboard_is_valid_and_names_metrics_that_exist(web):
    panels = json.loads((ROOT / "packaging/grafana.json").read_text())["panels"]
    queries = [
        target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]
    ]
    rules = [{"record": f"panel{number}", "expr": query} for number, query in enumerate(queries)]
    (web.qmgr.home.path / "rules.json").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    web.qmgr.home.run(tool("promtool"), "check", "rules", web.qmgr.home.path / "rules.json")
    named = {name.removesuffix("_bucket") for name in re.findall(r"tenace_\w+", " ".join(queries))}
    assert len(named) > 15 and named <= set(re.findall(r"# TYPE (\w+)", web.request("GET", "/metrics").text))


@pytest.mark.parametrize(
    ("alert", "metric", "well", "ill"),
    [
        ("HasNoActiveInstance", "active", "1x20", "0x20"),
        ("MemberOutOfSync", "member_in_sync", "1x20", "0x20"),
        ("MemberLagging", "member_backlog_bytes", "4096x20", "100000000x20"),
        ("KeepsElecting", "elections_total", "1x10 2x10", "1+1x20"),
    ],
)
def test_an_alert_fires_for_the_group_in_trouble_only(home, alert, metric, well, ill):
    series = [
        {"series": f'tenace_group_{metric}{{qmgr="{qmgr}",member="a"}}', "values": values}
        for qmgr, values in (("WELL", well), ("ILL", ill))
    ]
    firing = {
        "expr": 'count by(alertname, qmgr) (ALERTS{alertstate="firing"})',
        "eval_time": "20m",
        "exp_samples": [{"labels": f'{{alertname="TenaceGroup{alert}",qmgr="ILL"}}', "value": 1}],
    }
    trial = {"interval": "1m", "input_series": series, "promql_expr_test": [firing]}
    (home.path / "trial.json").write_text(json.dumps({"rule_files": [str(ALERTS)], "tests": [trial]}))
    assert "SUCCESS" in home.run(tool("promtool"), "test", "rules", home.path / "trial.json").stdout


def test_the_open_port_has_metrics_and_nothing_else(home):
    web = Web(home.create("QM1", start=False))
    web.qmgr.serve("--metrics", f"127.0.0.1:{web.port}", "--http", f"127.0.0.1:{free_port()}")
    assert "tenace_queue_depth{" in web.request("GET", "/metrics", user=None).text
    assert web.request("GET", "/tenace/v1/queues").status == 404


def test_it_is_healthy_but_not_ready_while_it_stops(web):
    def probe():
        return [web.request("GET", path, user=None).status for path in ("/healthz", "/readyz")]

    assert probe() == [200, 200]
    with mqi.connect("QM1"):
        web.qmgr.stop("-c")
        assert probe() == [200, 503]


def test_the_log_as_json(home):
    web = Web(home.create("QM1", start=False)).serve("--log-format", "json", stderr=subprocess.PIPE)
    web.qmgr.stop()
    echoed = web.process.communicate()[1].decode()
    assert web.qmgr.log().endswith(echoed)
    entries = {entry["ibm_messageId"]: entry for entry in map(json.loads, echoed.splitlines())}
    assert (entries["AMQ8003I"]["loglevel"], entries["AMQ8003I"]["ibm_serverName"]) == ("INFO", "QM1")


def test_systemd_hears_of_readiness_and_of_a_stop(home):
    qmgr = home.create("QM1", start=False)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(home.path / "notify"))
        systemd.settimeout(PATIENCE)
        process = home.spawn("tenace", "serve", "QM1", env={"NOTIFY_SOCKET": str(home.path / "notify")})
        assert systemd.recv(100) == b"READY=1"
        assert qmgr.state() == "Running"
        process.terminate()
        assert systemd.recv(100) == b"STOPPING=1"
    assert process.wait() == 0
