"""tenace put, get and browse, and the programs with the names of IBM's samples."""

import json
import os
import subprocess

import pytest

import mqi


@pytest.fixture
def tenace(local_site):
    """Runs a command on one new queue, `tenace.queue`."""

    def run(command, *args, **options):
        return local_site.home.run("tenace", command, "QM1", run.queue, *args, **options)

    run.queue = local_site.define()
    return run


def sample(site, name, *args, **options):
    return site.home.run(name + "c" * site.as_client, *args, env={"MQSERVER": site.mqserver}, **options)


def test_the_samples_put_browse_and_get(site):
    queue = site.define("DEFPSIST(YES)")
    put = sample(site, "amqsput", queue, "QM1", input="one\ntwo £\n\nafter the end\n").stdout
    assert put == f"Sample AMQSPUT0 start\ntarget queue is {queue}\nSample AMQSPUT0 end\n"
    site.connect().put(queue, "three", Format="MQSTR", properties={"other.colour": "red", "other.size": 3})
    browsed = sample(site, "amqsbcg", queue, "QM1", 1).stdout
    assert browsed.count("Priority : 0  Persistence : 1\n") == 3
    assert f"00000000:  {'6F6E 65':50}'{'one':16}'\n" in browsed
    assert "  other.colour : 'red'\n  other.size : 3\n" in browsed
    assert browsed.endswith(" No more messages \n MQCLOSE\n MQDISC\n")

    site.connect().put(queue, bytes(70000))  # It ends amqsget without the wait of 15 seconds.
    assert sample(site, "amqsget", queue, "QM1").stdout.splitlines() == [
        "Sample AMQSGET0 start",
        "message <one>",
        "message <two £>",
        "message <three>",
        "MQGET ended with reason code 2080",
        "Sample AMQSGET0 end",
    ]


def test_the_samples_report_failures_as_ibms_do(site):
    result = sample(site, "amqsput", "Q", "MISSING", check=False)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (
        2058 % 256,
        "MQCONNX ended with reason code 2058",
    )
    assert (
        "MQOPEN ended with reason code 2085\nunable to open queue for input"
        in sample(site, "amqsget", "NO", "QM1").stdout
    )
    result = sample(site, "amqsput", check=False)
    assert (result.returncode, result.stdout) == (99, "Required parameter missing - queue name\n")


def test_browse_says_why_each_message_is_persistent(local_site, tenace):
    alias = local_site.define(f"TARGET({tenace.queue}) DEFPSIST(YES)", "QALIAS")
    assert "non-persistent, taken from DEFPSIST" in tenace("put", "plain").stdout
    tenace("put", "--persistent", "\x1b[2Jchosen")
    local_site.home.run("tenace", "put", "QM1", alias, "aliased")
    listed = json.loads(tenace("browse", "--json").stdout)
    assert [(row["text"], row["persistent"], row["persistenceSource"]) for row in listed] == [
        ("plain", False, f"taken from DEFPSIST of QLOCAL({tenace.queue})"),
        ("\x1b[2Jchosen", True, "set by the application"),
        ("aliased", True, f"taken from DEFPSIST of QALIAS({alias})"),
    ]
    table = tenace("browse").stdout
    assert f"QALIAS({alias})" in table and "\x1b" not in table
    assert tenace("get", "--all").stdout == "plain\n\x1b[2Jchosen\naliased\n"


def test_bytes_pass_through_files_and_pipes_unchanged(tenace, tmp_path):
    data, source, target = bytes(range(256)) * 300, tmp_path / "in", tmp_path / "out"
    source.write_bytes(data)
    tenace("put", "--file", source, "--file", source)
    tenace("put", input=data)
    assert tenace("get", input=b"").stdout == data
    tenace("get", "--output", target)
    assert target.read_bytes() == data
    assert bytes.fromhex(json.loads(tenace("get", "--json").stdout)["hex"]) == data
    assert tenace("get", check=False).returncode == 3
    assert len(json.loads(tenace("put", "--lines", "--json", input="a\n\nb").stdout)) == 3
    assert [row["text"] for row in json.loads(tenace("get", "--count", 5, "--json").stdout)] == ["a", "", "b"]


def test_each_argument_is_one_message_as_it_was_typed(tenace):
    texts = ["[1,2]", "[]", "[a]", '{"a": [1, 2]}', "-?", "--help"]
    tenace("put", "--", *texts)
    assert [row["text"] for row in json.loads(tenace("get", "--all", "--json").stdout)] == texts


def test_get_loses_nothing_when_its_output_fails(local_site, tenace, tmp_path):
    tenace("put", "precious")
    taken = tmp_path / "taken"
    taken.write_text("an earlier message")
    for path in ("/dev/full", tmp_path / "no/folder", taken):
        result = tenace("get", "--output", path, check=False)
        assert result.returncode == 1 and "stays on the queue" in result.stderr
    reader, writer = os.pipe()
    os.close(reader)
    process = local_site.home.spawn(
        "tenace", "get", "QM1", tenace.queue, stdout=writer, stderr=subprocess.DEVNULL
    )
    os.close(writer)
    assert process.wait() == 1
    assert (taken.read_text(), tenace("get").stdout) == ("an earlier message", "precious")


def test_mistakes_put_nothing_and_name_the_cause(local_site, tenace):
    cases = [
        (["a", "--persistent", "--non-persistent"], 2, "--persistent"),
        (["a", "--correl-id", "xyz"], 2, "hexadecimal"),
        (["a", "--file", "/no/such/file"], 1, "/no/such/file"),
        (["a", "--qmgr", "NOWHERE"], 1, str(mqi.MQRC_UNKNOWN_REMOTE_Q_MGR)),
    ]
    for args, code, named in cases:
        result = tenace("put", *args, check=False)
        assert (result.returncode, named in result.stderr) == (code, True), result.stderr
    assert local_site.qmgr.depth(tenace.queue) == 0


def test_text_is_put_as_utf8_whatever_the_queue_managers_character_set(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(Q)\nALTER QMGR CCSID(819)")
    qmgr.home.run("tenace", "put", "QM1", "Q", "Grüße")
    assert json.loads(qmgr.home.run("tenace", "get", "QM1", "Q", "--json").stdout)["text"] == "Grüße"
