"""The library as a guest in its host: memory, threads, processes and wrong arguments."""

import ctypes
import mmap
import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import INC, LIB, ROOT, wait_until
from mqi_fixtures import CHANNEL
from mqi_types import table

import mqi

NAMES = ["mqm_r", "mqm", "mqic_r", "mqic"]
PROGRAM = ROOT / "tests/system/programs/round_trip.c"


def test_it_exports_the_mqi_and_nothing_else():
    declared = {
        row["function"] for row in table("calls") if row["kind"] == "function" and row["header"] != "cmqxc.h"
    }
    for name in NAMES:
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", LIB / f"lib{name}.so"], text=True)
        assert set(re.findall(r"\S+$", symbols, re.MULTILINE)) == declared | {"tenace_call_switch"}


@pytest.mark.parametrize(
    "compiler", [["cc", "-xc", "-std=c89", "-pedantic"], ["c++", "-xc++"]], ids=["c", "c++"]
)
def test_the_headers_compile(compiler):
    source = "".join(f"#include <{path.name}>\n" for path in sorted(INC.glob("*.h"), reverse=True))
    source += "".join(f"{row['struct']} a{row['struct']} = {{{row['initialiser']}}};\n"
                      for row in table("struct_sizes") if row["initialiser"] != "-")  # fmt: skip
    subprocess.run(
        [*compiler, "-Wall", "-Werror", "-fsyntax-only", f"-I{INC}", "-"], input=source.encode(), check=True
    )


@pytest.mark.parametrize("library", NAMES)
def test_a_c_program_runs_under_each_name(local_site, library):
    program = local_site.home.compile(PROGRAM, library)
    for server in ("", local_site.mqserver):
        result = local_site.home.run(program, "QM1", local_site.define(), env={"MQSERVER": server})
        assert (result.stdout, result.stderr) == ("hello persistence=1\n", "")


def test_a_c_program_links_the_static_library(local_site, tmp_path):
    libraries = [
        LIB / "libmqic_r.a",
        "-lfmt",
        "-lssl",
        "-lcrypto",
        "-lz",
        "-linih",
        "-pthread",
        "-Wl,--gc-sections",
    ]
    local_site.home.run("c++", f"-I{INC}", "-xc", PROGRAM, "-xnone", *libraries, "-o", tmp_path / "program")
    result = local_site.home.run(
        tmp_path / "program", "QM1", local_site.define(), env={"MQSERVER": local_site.mqserver}
    )
    assert result.stdout == "hello persistence=1\n"


class Fence:
    """Places bytes so that they end where an inaccessible page begins."""

    def __init__(self):
        self.maps = []

    def __call__(self, value):
        data = value if isinstance(value, bytes) else value.packed()
        self.maps.append(mmap.mmap(-1, 2 * mmap.PAGESIZE))
        end = ctypes.addressof(ctypes.c_char.from_buffer(self.maps[-1])) + mmap.PAGESIZE
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(end), mmap.PAGESIZE, 0) == 0
        ctypes.memmove(end - len(data), data, len(data))
        return ctypes.c_void_p(end - len(data))


def test_no_connect_structure_is_touched_past_its_version(client_site):
    fence, handle = Fence(), ctypes.c_int32()
    for version in mqi.MQCD.lengths:
        cd = mqi.MQCD(Version=version, ChannelName=CHANNEL, ConnectionName=f"127.0.0.1({client_site.port})")
        cd.ShortConnectionName = cd.ConnectionName
        cno = mqi.MQCNO(Version=min(version + 1, 8), ClientConnPtr=fence(cd).value)
        cno.SSLConfigPtr = fence(mqi.MQSCO(Version=min(version, 7))).value
        cno.SecurityParmsPtr = fence(mqi.MQCSP(Version=version % 3 + 1)).value
        mqi.call("MQCONNX", fence(b"QM1\0"), fence(cno), ctypes.byref(handle))
        mqi.call("MQDISC", ctypes.byref(handle))
    mqi.call("MQCONNX", fence(b"QM1".ljust(48)), fence(mqi.MQCNO(Version=1)), ctypes.byref(handle))
    mqi.call("MQDISC", ctypes.byref(handle))


def test_no_message_structure_is_touched_past_its_version(conn, queue):
    fence, handle, length = Fence(), ctypes.c_int32(), ctypes.c_int32()
    for version in range(1, 5):
        od, gmo = mqi.MQOD(Version=version, ObjectName=queue.name), mqi.MQGMO(Version=version)
        pmo = mqi.MQPMO(Version=min(version, 3))
        mqi.call("MQOPEN", conn.handle, fence(od), mqi.OPEN_FOR_ALL, ctypes.byref(handle))
        for md in (mqi.MQMD(Version=1), mqi.MQMD(Version=2)):
            mqi.call("MQPUT", conn.handle, handle, fence(md), fence(pmo), 5, fence(b"hello"))
            mqi.call("MQPUT1", conn.handle, fence(od), fence(md), fence(pmo), 7, fence(b"goodbye"))
            for expected, reason in ((b"hello", 0), (b"goodb", mqi.MQRC_TRUNCATED_MSG_ACCEPTED)):
                buffer, got_md = fence(bytes(5)), fence(md)
                options = fence(gmo.set(Options=mqi.MQGMO_ACCEPT_TRUNCATED_MSG))
                assert (
                    mqi.call("MQGET", conn.handle, handle, got_md, options, 5, buffer, ctypes.byref(length))
                    == reason
                )
                assert ctypes.string_at(buffer, 5) == expected
                assert ctypes.string_at(got_md, 8) == md.packed()[:8]
        mqi.call("MQSTAT", conn.handle, 0, fence(mqi.MQSTS(Version=min(version, 2))))
    selectors = (ctypes.c_int32 * 3)(mqi.MQIA_Q_TYPE, mqi.MQCA_Q_NAME, mqi.MQIA_MAX_Q_DEPTH)
    for integers, characters, reason in ((1, 48, 2022), (2, 2, 2008), (2, 48, 0)):
        room = (integers, fence(bytes(4 * integers)), characters, fence(bytes(characters)))
        assert mqi.call("MQINQ", conn.handle, handle, 3, selectors, *room) == reason


def test_wrong_arguments_get_their_reason_codes(site, conn, queue):
    c, q, out = conn.handle, queue.handle, ctypes.pointer(ctypes.c_int32())
    md, pmo, gmo, od = mqi.MQMD(), mqi.MQPMO(), mqi.MQGMO(), mqi.MQOD(ObjectName=queue.name)
    foreign = site.connect().open(queue.name).handle
    cases = [
        (2058, "MQCONN", None, out),
        (2058, "MQCONN", b"NO SUCH NAME", out),
        (2058, "MQCONN", b"MISSING", out),
        (2018, "MQCONN", b"QM1", None),
        (2139, "MQCONNX", b"QM1", None, out),
        (2139, "MQCONNX", b"QM1", mqi.MQCNO(Version=99), out),
        (2046, "MQCONNX", b"QM1", mqi.MQCNO(Options=96), out),
        (
            2277,
            "MQCONNX",
            b"QM1",
            mqi.MQCNO(Version=2, ClientConnPtr=ctypes.addressof(blank := mqi.MQCD())),
            out,
        ),
        (2018, "MQDISC", None),
        (2018, "MQCMIT", 0),
        (2018, "MQBACK", -1),
        (2018, "MQPUT", 987654, q, md, pmo, 0, None),
        (2044, "MQOPEN", c, None, 16, out),
        (2044, "MQOPEN", c, mqi.MQOD(StrucId="XX"), 16, out),
        (2044, "MQOPEN", c, mqi.MQOD(Version=5), 16, out),
        (2043, "MQOPEN", c, mqi.MQOD(ObjectType=777), 16, out),
        (2154, "MQOPEN", c, mqi.MQOD(Version=2, RecsPresent=-1), 16, out),
        (2155, "MQOPEN", c, mqi.MQOD(Version=2, RecsPresent=2), 16, out),
        (2046, "MQOPEN", c, od, 0, out),
        (2046, "MQOPEN", c, od, mqi.MQOO_INPUT_SHARED | mqi.MQOO_INPUT_EXCLUSIVE, out),
        (2019, "MQOPEN", c, od, 16, None),
        (2019, "MQCLOSE", c, None, 0),
        (2019, "MQPUT", c, foreign, md, pmo, 0, None),
        (2026, "MQPUT", c, q, None, pmo, 0, None),
        (2026, "MQPUT", c, q, mqi.MQMD(Version=3), pmo, 0, None),
        (2173, "MQPUT", c, q, md, None, 0, None),
        (2173, "MQPUT1", c, od, md, mqi.MQPMO(Version=0), 0, None),
        (2005, "MQPUT", c, q, md, pmo, -1, b""),
        (2004, "MQPUT", c, q, md, pmo, 1, None),
        (2257, "MQPUT", c, q, md, mqi.MQPMO(Options=mqi.MQPMO_LOGICAL_ORDER), 0, None),
        (2186, "MQGET", c, q, md, None, 0, None, out),
        (2026, "MQGET", c, q, None, gmo, 0, None, out),
        (2005, "MQGET", c, q, md, gmo, -1, None, out),
        (2004, "MQGET", c, q, md, gmo, 1, None, out),
        (2010, "MQGET", c, q, md, gmo, 0, None, None),
        (2256, "MQGET", c, q, md, mqi.MQGMO(Options=mqi.MQGMO_LOGICAL_ORDER), 0, None, out),
        (2065, "MQINQ", c, q, -1, None, 0, None, 0, None),
        (2066, "MQINQ", c, q, 257, out, 0, None, 0, None),
        (2067, "MQINQ", c, q, 1, None, 0, None, 0, None),
        (2021, "MQINQ", c, q, 0, None, -1, None, 0, None),
        (2023, "MQSET", c, q, 0, None, 1, None, 0, None),
        (2006, "MQSET", c, q, 0, None, 0, None, -1, None),
        (2007, "MQSET", c, q, 0, None, 0, None, 1, None),
        (2430, "MQSTAT", c, 9, mqi.MQSTS()),
        (2426, "MQSTAT", c, 0, None),
        (2298, "mqCreateBag", 0, out),
    ]
    assert blank.ChannelName == ""
    assert [(verb, mqi.raw(verb, *args)) for _, verb, *args in cases] == [(v, (2, r)) for r, v, *_ in cases]
    queue.close()
    with mqi.fails(mqi.MQRC_HOBJ_ERROR):
        mqi.Queue(conn, q).put("a")


def test_an_unshared_connection_belongs_to_its_thread(site):
    name = site.define()
    conn, again = site.connect(options=0), site.connect(options=mqi.MQCNO_HANDLE_SHARE_NONE)
    assert again.handle == conn.handle
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(conn.commit).exception().reason == mqi.MQRC_HCONN_ERROR
        conn.put(name, "a")
        pool.submit(lambda: site.connect(options=0).open(name).get(syncpoint=True)).result()
    assert conn.get(name, wait_ms=60000).md.BackoutCount == 1


def test_a_second_mqconn_warns(local_site):
    first, second = ctypes.c_int32(), ctypes.c_int32()
    assert mqi.raw("MQCONN", b"QM1", ctypes.byref(first)) == (0, 0)
    assert mqi.raw("MQCONN", b"QM1", ctypes.byref(second)) == (mqi.MQCC_WARNING, mqi.MQRC_ALREADY_CONNECTED)
    assert first.value == second.value
    mqi.call("MQDISC", ctypes.byref(first))
    assert mqi.raw("MQCMIT", second) == (mqi.MQCC_FAILED, mqi.MQRC_HCONN_ERROR)


def test_threads_take_turns_on_a_blocking_connection(queue):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(queue.put, map(str, range(200))))
    assert sorted(int(message.text) for message in queue.drain()) == list(range(200))


def test_a_busy_non_blocking_connection_says_so(site):
    conn = site.connect(options=mqi.MQCNO_HANDLE_SHARE_NO_BLOCK)
    queue = conn.open(site.define())

    def get():
        while True:
            try:
                return queue.get(wait_ms=60000)
            except mqi.MQError as error:
                assert error.reason == mqi.MQRC_CALL_IN_PROGRESS

    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(get)
        wait_until(lambda: mqi.raw("MQCMIT", conn.handle) == (mqi.MQCC_FAILED, mqi.MQRC_CALL_IN_PROGRESS))
        site.connect().put(queue.name, "a")
        assert waiting.result().text == "a"


def test_a_forked_child_has_no_part_in_its_parents_connection(site, conn, queue):
    queue.put("parent", syncpoint=True)
    if (child := os.fork()) == 0:
        try:
            refused = mqi.raw("MQDISC", ctypes.byref(ctypes.c_int32(conn.handle))) == (
                2,
                mqi.MQRC_HCONN_ERROR,
            )
            site.connect().put(queue.name, "child" if refused else "wrong")
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    queue.put("parent again")
    conn.backout()
    assert [message.text for message in queue.drain()] == ["child", "parent again"]


def test_a_dead_queue_manager_gives_2009_and_no_signal(own_site):
    name = own_site.define()
    waiter, idle = own_site.connect().open(name), own_site.connect(options=0)
    program = own_site.home.compile(ROOT / "tests/system/programs/put_after_pause.c")
    env = {"MQSERVER": own_site.mqserver if own_site.as_client else ""}
    putter = own_site.home.spawn(
        program, "QM1", own_site.define(), env=env, stdout=subprocess.PIPE, stdin=subprocess.PIPE
    )
    assert putter.stdout.readline() == b"open\n"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(waiter.get, wait_ms=mqi.MQWI_UNLIMITED)
        own_site.qmgr.kill()
        assert waiting.exception().reason == mqi.MQRC_CONNECTION_BROKEN
    assert (putter.communicate(b"go\n")[0], putter.returncode) == (b"2009 2009 2009\n", 0)
    with mqi.fails(mqi.MQRC_HOST_NOT_AVAILABLE if own_site.as_client else mqi.MQRC_Q_MGR_NOT_AVAILABLE):
        own_site.connect()
    own_site.qmgr.start()
    fresh = own_site.connect(options=0)
    assert fresh.handle != idle.handle
    fresh.put(name, "a")
