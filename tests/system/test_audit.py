"""`tenace audit` as a tool: its input, its formats and its exit codes."""

import csv
import io
import json
import xml.etree.ElementTree as ET

import pytest
from auditing import ALIAS_TRAP, Offline, keys, problems
from harness import ROOT

DUMPS = ROOT / "tests/system/dumps"
PUBLIC_SCRIPTS = ROOT.parent / "shared/mqsc/public"
TRAP = ("no-before-yes", "A", "PAY")


@pytest.fixture
def offline(home):
    return Offline(home)


def report_of(offline, *files):
    return json.loads(offline.run("audit", "--json", *(f"--mqsc={file}" for file in files)).stdout)


def test_the_dump_of_a_default_queue_manager_is_clean(offline):
    assert offline.run("audit", "--fail-on", "info", "--mqsc", DUMPS / "default.mqsc").returncode == 0
    report = report_of(offline, DUMPS / "default.mqsc")
    assert (report["findings"], report["not_checked"]) == ([], [])
    assert (report["summary"]["qmgrs"], report["summary"]["unknown_keywords"]) == (["QM1"], [])


@pytest.fixture
def estate(offline):
    """Three full dumps. The SYSTEM objects are the same in each, so they are kept once."""
    default = (DUMPS / "default.mqsc").read_text()
    system = default[default.index("\nDEFINE ") :]
    return [
        offline.write(name, (DUMPS / name).read_text() + system)
        for name in ("branch.mqsc", "hub.mqsc", "core.mqsc")
    ]


def test_an_estate_of_three_dumps(offline, estate):
    report = report_of(offline, *estate)
    assert keys(report) == [
        ("unresolved-route", "BRANCH", "STATEMENTS"),
        ("persistent-temporary-model", "BRANCH", "REPLY.MODEL"),
        ("no-before-yes", "BRANCH", "PAYMENTS"),
        ("cluster-defpsist-differs", "HUB", "RATES"),
        ("npmclass-for-persistence", "CORE", "LEDGER.FEED"),
        ("xmitq-without-channel", "CORE", "BRANCH"),
        ("receiver-without-dlq", "HUB", "BRANCH.HUB"),
        ("maxmsgl-shrinks", "CORE", "PAYMENTS.IN"),
        ("bothresh-without-boqname", "CORE", "PAYMENTS.IN"),
        ("non-persistent-default", "BRANCH", "PAYMENTS"),
        ("non-persistent-default", "CORE", "LEDGER.FEED"),
        ("non-persistent-default", "HUB", "RATES"),
        ("yes-before-no", "BRANCH", "LEDGER"),
        ("fast-channel", "BRANCH", "BRANCH.HUB"),
    ]
    assert [(route["qmgr"], route["object"]) for route in report["not_checked"]] == [("HUB", "CLEARING")]
    for finding in report["findings"]:
        line = (offline.home.path / finding["file"]).read_text().splitlines()[finding["line"] - 1]
        assert line.startswith(f"DEFINE {finding['type']}('{finding['object']}')")


def test_a_route_that_leaves_the_files_is_neither_broken_nor_clean(offline):
    result = offline.audit(ALIAS_TRAP["A"].replace("TARGET(PAY.OUT)", "TARGET(PAY.OUT) DEFPSIST(YES)"))
    assert result.returncode == 0
    assert result.stdout.endswith("No errors or warnings; 2 routes not checked.\n")
    assert "Rules that need a live queue manager: cluster-not-joined, " in result.stdout


def test_files_with_one_name_apply_in_order(offline):
    first = offline.write("dump.mqsc", "DEFINE QLOCAL(Q) REPLACE\nALTER QLOCAL(Q) DEFPSIST(YES)\n")
    second = offline.write("start.mqsc", "* At every start.\n\nDEFINE QLOCAL(Q) +\n  REPLACE\n")
    finding = report_of(offline, f"QM1={first}", f"QM1={second}")["findings"][0]
    assert (finding["rule"], finding["file"], finding["line"]) == ("replace-resets-defpsist", second, 3)
    assert report_of(offline, f"QM1={second}", f"QM1={first}")["findings"] == []


def test_a_finding_points_at_the_command_that_set_the_attribute(offline):
    report = offline.report("DEFINE QLOCAL(Q)\nALTER QLOCAL(Q) NPMCLASS(HIGH)\nALTER QLOCAL(Q) MAXDEPTH(9)\n")
    assert [finding["line"] for finding in report["findings"]] == [2, 1]


def test_names_come_from_the_option_the_header_or_the_stem(offline):
    dump = offline.write("x.mqsc", (DUMPS / "default.mqsc").read_text())
    plain = offline.write("QM1.mqsc", "DEFINE QLOCAL(Q)")
    assert report_of(offline, f"OTHER={dump}", plain)["summary"]["qmgrs"] == ["OTHER", "QM1"]
    assert report_of(offline, dump, f"QM1={plain}")["summary"]["qmgrs"] == ["QM1"]
    clash = offline.run("audit", "--mqsc", dump, "--mqsc", plain)
    assert clash.returncode == 2
    assert all(word in clash.stderr for word in (dump, plain, "QM1="))
    lower_case = {name.lower(): text for name, text in ALIAS_TRAP.items()}
    assert problems(offline.report(lower_case)) == [("no-before-yes", "a", "PAY")]


def test_what_plays_no_part_is_passed_over_and_counted(offline):
    summary = offline.report(
        "DEFINE QLOCAL(Q) DESCR('x') STGCLASS(FAST) DEFPSST(YES) MAXMSGL(9)\n"
        "DEFINE BUFFPOOL(1) BUFFERS(50000)\nREFRESH SECURITY\nDEFINE PROCESS(P) APPLICID('x')\n"
    )["summary"]
    assert (summary["commands"], summary["commands_passed_over"], summary["attributes_passed_over"]) == (
        4,
        3,
        3,
    )
    assert "DEFPSST" in [attribute["name"] for attribute in summary["unknown_keywords"]]
    assert summary["warnings"] == 0


@pytest.mark.parametrize(
    ("script", "codes"),
    [
        ("DEFINE QLOCAL(Q) DEFPSIST(YES)", [0, 0, 0, 0]),
        ("DEFINE QLOCAL(Q)", [1, 0, 0, 0]),
        (ALIAS_TRAP, [1, 1, 0, 0]),
        ("DEFINE QALIAS(X)", [1, 1, 1, 0]),
    ],
)
def test_exit_codes(offline, script, codes):
    levels = ["info", "warning", "error", "never"]
    assert [offline.audit(script, "--fail-on", level).returncode for level in levels] == codes
    assert [offline.audit(script, *flag).returncode for flag in ([], ["--csv"], ["--svg"])] == [codes[1]] * 3


def test_it_exits_with_2_when_it_could_not_run(offline):
    good = offline.write("A.mqsc", "DEFINE QLOCAL(Q)")
    for args, cause in [
        (["NOSUCH"], "NOSUCH"),
        (["--mqsc", "missing.mqsc"], "missing.mqsc"),
        (["--mqsc", offline.write("empty.mqsc", "")], "empty.mqsc is empty"),
        (["--mqsc", offline.write("notes.txt", "Dear all,\nplease find the queues attached.\n")], "not MQSC"),
        (["--mqsc", good, "--baseline", "missing.txt"], "missing.txt"),
        (["--mqsc", good, "--baseline", offline.write("bad.txt", "\nno-such-rule A Q\n")], "line 2"),
        (["--mqsc", good, "--json", "--csv"], "--csv"),
    ]:
        result = offline.run("audit", *args)
        assert (result.returncode, result.stdout) == (2, ""), args
        assert cause in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("source", ["--write-baseline", "--json"])
def test_a_baseline_accepts_old_findings_and_no_new_one(offline, source, encoding):
    assert offline.audit(ALIAS_TRAP, "--write-baseline", "accepted").returncode == 0
    text = (
        (offline.home.path / "accepted").read_text()
        if source != "--json"
        else offline.audit(ALIAS_TRAP, source).stdout
    )
    baseline = ["--baseline", offline.write("accepted", text.replace("\n", "\r\n").encode(encoding))]
    moved = {**ALIAS_TRAP, "A": "* A new first line.\n" + ALIAS_TRAP["A"]}
    assert offline.audit(moved, *baseline).returncode == 0
    moved["A"] += "DEFINE QALIAS(NEW) TARGET(PAY.OUT)\nALTER QALIAS(PAY) DEFPSIST(YES)"
    report = offline.report(moved, *baseline)
    assert problems(report) == [("no-before-yes", "A", "NEW")]
    assert " ".join(TRAP) in report["summary"]["stale_baseline"]


def test_csv_holds_what_json_does(offline, estate):
    files = [f"--mqsc={file}" for file in estate]
    rows = list(csv.DictReader(io.StringIO(offline.run("audit", "--csv", *files).stdout)))
    findings = report_of(offline, *estate)["findings"]
    assert rows == [{"subject": "", **finding, "line": str(finding["line"])} for finding in findings]


def test_the_drawing_marks_the_deciding_definitions(offline):
    drawing = ET.fromstring(offline.audit(ALIAS_TRAP, "--svg", "A").stdout)
    boxes = [[text.text for text in group.findall("{*}text")] for group in drawing.findall("{*}g")]
    assert boxes[:5] == [
        ["Not persistent", "a later YES is ignored"],
        ["QALIAS", "PAY", "DEFPSIST(NO) decides"],
        ["QREMOTE", "PAY.OUT", "DEFPSIST(YES)"],
        ["XMITQ", "B", "DEFPSIST(YES)"],
        ["QLOCAL on B", "PAY.IN", "DEFPSIST(YES)"],
    ]


def test_names_stay_text_in_every_format(offline):
    script = {"=<b>&": "DEFINE QLOCAL(Q) DEFPSIST(YES)\nDEFINE SUB('it''s \x1b[2J\"') TOPICSTR('t') DEST(Q)"}
    assert "\x1b" not in offline.audit(script).stdout
    assert "=<b>&" in "".join(ET.fromstring(offline.audit(script, "--svg").stdout).itertext())
    [row] = csv.DictReader(io.StringIO(offline.audit(script, "--csv").stdout))
    assert (row["qmgr"], row["object"]) == ("'=<b>&", "it's \\x1B[2J\"")


@pytest.mark.skipif(not PUBLIC_SCRIPTS.is_dir(), reason="the collection of public scripts is not here")
def test_every_public_script_is_audited(offline):
    scripts = sorted(PUBLIC_SCRIPTS.glob("*.mqsc"))
    assert scripts
    for script in scripts:
        result = offline.run("audit", "--json", "--mqsc", script)
        assert result.returncode in (0, 1), result.stderr
        assert json.loads(result.stdout)["summary"]["commands"] > 0
