"""dmpmqmsg."""

import random
import resource
import time

import pytest
from bridging import LIBRARY, descriptor
from harness import wait_until

import mqi
from web import put_dead_letter

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mark": lambda text: "\ufeff" + text,
    "lower": str.lower,
    "blanks": lambda text: "\n" + text.replace(" ", " \t ").replace("\n", "  \n  "),
}
BY_HAND = '* QLOAD Version:8.0\n\nA VER 2\nA PER 1\nA COI 0A0B\nA RTQ\nX 7061 79 <pay>\nS "~"~~"\n\nN\nX \n'


@pytest.fixture
def site(qmgr):
    qmgr.mqsc("DEFINE QLOCAL(A) PROPCTL(NONE)\nDEFINE QLOCAL(B) DEFPSIST(YES)")
    qmgr.file = qmgr.home.path / "unloaded"
    qmgr.haul = lambda *flags, **how: qmgr.home.run("dmpmqmsg", "-m", "QM1", *flags, **how)
    with mqi.connect("QM1") as qmgr.conn:
        yield qmgr


def contents(site, queue):
    return [(m.data, descriptor(m)) for m in site.conn.browse(queue, mqi.MQGMO_PROPERTIES_FORCE_MQRFH2)]


def texts(site, queue):
    return [message.text for message in site.conn.browse(queue)]


def take(conn, queue):
    messages = conn.drain(queue, syncpoint=True)
    conn.commit()
    return messages


def fill(site, *bodies, **fields):
    for body in bodies:
        site.conn.put("A", body, Persistence=1, syncpoint=True, **fields)
    site.conn.commit()


@pytest.mark.parametrize("style", ["-dw25", "-da", "-dA", "-dpci", "-dt"])
def test_unload_and_load_give_the_same_descriptors_and_data(site, style):
    conn = site.conn
    conn.put("A", bytes(range(256)) + b'say "~"\n', Persistence=1, CorrelId=b"\x00\xff")
    conn.put("A", b"", Persistence=0, Format="MQSTR", ReplyToQ="B", MsgType=1)
    conn.put("A", "é", properties={"colour": "red", "n": 5})
    forged = {"PutApplName": "x\nA PER 0\nX 00", "UserIdentifier": " é", "ApplIdentityData": "\r"}
    conn.put("A", "odd", options=mqi.MQPMO_SET_ALL_CONTEXT, Persistence=1, **forged)
    with conn.open("A") as queue:
        for flags in (mqi.MQMF_SEGMENT, mqi.MQMF_LAST_SEGMENT):
            queue.put("half", options=mqi.MQPMO_LOGICAL_ORDER, MsgFlags=flags, properties={"part": flags})
    before = contents(site, "A")
    assert "Messages:      6" in site.haul("-I", "A", "-f", site.file, style).stderr
    assert site.depth("A") == 0 and site.file.stat().st_mode & 0o777 == 0o600
    site.haul("-oB", f"-f{site.file}")
    assert contents(site, "B") == before


def test_a_load_says_that_a_files_style_changes_nothing(site):
    site.conn.put("A", "x", Persistence=0, CorrelId=b"kept")
    assert "-d shapes" not in site.haul("-iA", "-f", site.file, "-da").stderr
    assert "-d shapes a file that is written" in site.haul("-oB", "-f", site.file, "-dN").stderr
    assert contents(site, "B") == contents(site, "A")


def test_the_longest_message_comes_back(site):
    site.mqsc("ALTER QMGR MAXMSGL(104857600)\nALTER QLOCAL(A) MAXMSGL(104857600)")
    sent = site.conn.put("A", random.Random(1).randbytes(100 << 20), Persistence=1)
    site.haul("-IA", "-f", site.file, "-dw5000")
    site.haul("-oA", "-f", site.file)
    got = site.conn.get("A")
    assert got.md.MsgId == sent.md.MsgId and got.md.Persistence == 1
    assert (got.data == sent.data) is True


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_file_loads_however_it_was_saved(site, saved_as):
    site.file.write_bytes(SAVED_AS[saved_as](BY_HAND).encode())
    site.haul("-oB", "-f", site.file)
    first, second = site.conn.drain("B")
    assert (first.data, second.data, first.md.CorrelId[:3]) == (b'pay"~', b"", b"\x0a\x0b\x00")


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        ("X 616", "pairs of hexadecimal"),
        ("X 61zz", "pairs of hexadecimal"),
        ('S "open', "double quotes"),
        ("A PRI high", "whole number"),
        ("A XYZ 1", "no field's code"),
        ("A FMT MUCHTOOLONG", "at most 8"),
        ("A\u00a0PRI 1", "no-break space"),
        ("garbage", "a line starts with"),
        ("X 61\0", "not plain text"),
    ],
)
def test_nothing_loads_past_damage_and_its_line_is_named(site, damage, complaint):
    site.file.write_text(f"* QLOAD\nN\nX 61\nN\n{damage}\nX 62\nN\nX 63\n")
    result = site.haul("-oB", "-f", site.file, check=False)
    assert result.returncode == 1 and texts(site, "B") == ["a"]
    assert f"{site.file}:5: " in result.stderr and complaint in result.stderr and "-r 2.." in result.stderr


def test_no_cut_of_a_file_loads_a_part_of_a_message(site):
    fill(site, "a" * 60, "b" * 60)
    site.haul("-iA", "-f", site.file)
    whole = site.file.read_text().removesuffix("* Complete 2\n")
    for cut in (1, 2, 3, 4, 23, 24, 25, 77, 78, 200):
        assert site.haul("-oB", "-fstdin", input=whole[:-cut], check=False).returncode == 1
        assert [m.text for m in site.conn.drain("B")] == ["a" * 60, "b" * 60][: 2 if cut <= 2 else 1], cut
    assert "may have been cut" in site.haul("-oB", "-fstdin", input="* QLOAD\nN\nX 61", check=False).stderr


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-r2", "b"),
        ("-r2..3", "bc"),
        ("-r3..", "cd"),
        ("-r2#2", "bc"),
        ("-r#1", "a"),
        ("-s pear", "bd"),
        ("-s pear -S b", "d"),
        ("-x 61207065", ""),
        ("-X 70656172 -r1..2", "a"),
        ("-e fig", "c"),
        ("-gckey", "bc"),
        ("-gxc6B6579 -r2", "c"),
        ("-T1:0:0", "a"),
        ("-T,5", "bcd"),
    ],
)
def test_a_move_takes_what_is_selected_and_leaves_the_rest(site, flags, expected):
    old = {"options": mqi.MQPMO_SET_ALL_CONTEXT, "PutDate": "20200101", "PutTime": "00000000"}
    site.conn.put("A", "a plum", **old)
    fill(site, "b pear", b"c " + "fig".encode("cp500"), CorrelId=b"key")
    fill(site, "d pear")
    site.haul("-IA", "-oB", *flags.split())
    initials = ["".join(chr(m.data[0]) for m in site.conn.browse(name)) for name in "BA"]
    assert initials == [expected, "".join(c for c in "abcd" if c not in expected)]


def test_messages_that_are_missing_from_a_file_are_noticed(site):
    fill(site, "a", "b", "c")
    head, first, second, third = site.haul("-iA", "-fstdout").stdout.split("* Length")
    merged = first.partition("A COI")[0] + "A PRI" + second.partition("A PRI")[2]
    for parts, complaint, loaded in (
        ([first, second], "was cut", ["a", "b"]),
        ([first, third], "3 messages were written, and 2 are here", ["a", "c"]),
        ([merged, third], "a second PRI", []),
    ):
        result = site.haul("-oB", "-fstdin", input="* Length".join([head, *parts]), check=False)
        assert result.returncode == 1 and complaint in result.stderr
        assert [m.text for m in site.conn.drain("B")] == loaded


def test_lines_keep_their_ends(site):
    fill(site, "a\r\nb\n\rc")
    site.haul("-IA", "-f", site.file, "-dt")
    site.haul("-oB", "-f", site.file)
    assert texts(site, "B") == ["a\r\nb\n\rc"]


def test_a_series_loads_whole_and_never_mixes_with_an_earlier_one(site):
    series = f"{site.file}[%%]%i.txt"
    fill(site, *(f"pay{n}" if n % 3 else "other" for n in range(12)))
    site.haul("-IA", "-spay", "-f", series)
    site.haul("-oB", "-f", series)
    assert texts(site, "B") == [f"pay{n}" for n in range(12) if n % 3]
    for source, complaint in (("-IA", "only copy"), ("-iA", "earlier, longer series")):
        result = site.haul(source, "-F", series, check=False)
        assert result.returncode == 1 and complaint in result.stderr and site.depth("A") == 4


def test_a_move_does_not_overwrite_what_an_interrupted_one_wrote(site):
    fill(site, *"abc")
    mover = site.home.spawn("dmpmqmsg", "-m", "QM1", "-IA", "-F", site.file, "-D1", "-w999")
    wait_until(lambda: site.conn.depth("A") == 0 and site.file.read_text().count("* Length") == 3)
    mover.kill()
    mover.wait()
    fill(site, "d")
    assert "-aa adds to it" in site.haul("-IA", "-F", site.file, check=False).stderr
    site.haul("-IA", "-aa", "-f", site.file)
    site.haul("-oB", "-f", site.file)
    assert texts(site, "B") in (list("abcd"), list("abccd"))
    for flags in (["-F", site.file, "-dH"], ["-fstdout", "-ds"], ["-f", "-q"]):
        assert site.haul("-IB", *flags, check=False).returncode == 2
    site.haul("-IB", "-F", site.file)


def test_a_move_that_is_killed_loses_nothing(site):
    other = site.home.create("QM2")
    other.mqsc("DEFINE QLOCAL(B)")
    everything = [str(n) for n in range(2000)]
    for target in (["-oB"], ["-m", "QM2", "-oB"], ["-aa", "-f", site.file]):
        fill(site, *everything)
        mover = site.home.spawn("dmpmqmsg", "-m", "QM1", "-IA", "-t7", *target)
        while site.conn.depth("A") > 1900:
            time.sleep(0.001)
        mover.kill()
        mover.wait()
        wait_until(lambda: site.attribute("QLOCAL(A)", "IPPROCS") == "0", "the backout")
        if site.file.exists():
            site.haul("-oB", "-f", site.file, check=False)
        with mqi.connect("QM2") as far:
            found = [m.text for m in take(site.conn, "B") + take(far, "B") + take(site.conn, "A")]
        assert list(dict.fromkeys(found)) == everything and len(found) <= 2000 + 7 * (target != ["-oB"])


def test_a_target_that_fails_leaves_the_messages_on_their_queue(site):
    fill(site, *["x" * 2000] * 5)
    site.mqsc("ALTER QLOCAL(B) MAXDEPTH(3)\nDEFINE QALIAS(SAME) TARGET(A)\nDEFINE QMODEL(MODEL)")
    site.file.write_text("precious")
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))}
    for flags, complaint in (
        (["-f", site.file], "-F overwrites it"),
        (["-F", site.file], "File too large"),
        (["-oSAME"], "one queue"),
        (["-oMODEL"], "model queue"),
        (["-oB"], "2053"),
        (["-ds"], "name a target"),
    ):
        assert complaint in site.haul("-IA", *flags, check=False, **limit).stderr
        assert (site.depth("A"), site.depth("B")) == (5, 0)


def test_headers_context_conversion_series_and_another_library(site):
    put_dead_letter(site.conn, "A", "LOST", "é")
    site.haul("-IA", "-oB", "-h", "-Cd", "-l", LIBRARY)
    got = site.conn.get("B")
    assert (got.text, got.md.PutApplName) == ("é", "dmpmqmsg")
    fill(site, "é", "b", Format="MQSTR", CodedCharSetId=1208)
    assert "X E9\n" in site.haul("-iA", "-fstdout", "-P819").stdout
    assert [line.split()[:3] for line in site.haul("-iA", "-ds").stdout.splitlines()][1] == [
        "2",
        "1",
        "persistent",
    ]
    site.haul("-iA", "-f", f"{site.file}%n")
    assert "Files:   2" in site.haul("-oB", "-f", f"{site.file}%n", "-D1").stderr
    site.haul("-IA", "-oB", "-Ca", "-w0")
    assert texts(site, "B") == ["é", "b"] * 2
