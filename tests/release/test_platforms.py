"""The tarballs and wheels, on glibc 2.28 and on arm64, and the client library on musl."""

import os
import shutil
import subprocess
import sys

import pytest
from certificates import Authority
from harness import BIN, INC, ROOT
from release_files import FILES, MACHINES, RELEASE, c_compiler, glibc_2_28

SENT_AND_KEPT = """
    bank send QM1 DEV.QUEUE.1; tenace crash; MQ_CONNECT_TYPE=CLIENT bank receive QM1 DEV.QUEUE.1
"""


def assert_only_the_transfer_was_kept(output):
    purged, _, rest = output.partition("The crash purged 1 message.")[2].partition("enquiry")
    assert "DEV.QUEUE.1" in purged and "transfer" in rest and "enquiry" not in rest


@pytest.mark.parametrize("kind", ["tarball", "wheel"])
@pytest.mark.parametrize("machine", MACHINES)
def test_it_needs_nothing_but_glibc_2_28(shell, unpack, tmp_path, machine, kind):
    root = tmp_path / "root"
    for folder in ("bin", "dev", "proc", "tmp"):
        (root / folder).mkdir(parents=True)
    shutil.copytree(glibc_2_28(machine) / "lib64", root / "lib64", symlinks=True)
    (root / "lib").symlink_to("lib64")
    shutil.copy("/bin/busybox", root / "bin/sh")
    if kind == "tarball":
        unpack(machine).rename(root / "prefix")
    else:
        [wheel] = FILES.glob(f"*-manylinux_2_28_{machine}.whl")
        subprocess.run([sys.executable, "-m", "wheel", "unpack", wheel, "-d", tmp_path / "wheel"], check=True)
        next(tmp_path.glob("wheel/*/tenace/prefix")).rename(root / "prefix")
    licences = {path.name for path in root.glob("prefix/**/licences/*")}
    assert {"libicu", "libisal", "libraft", "libssl", "LGPL-3"} <= licences

    Authority(root / "tmp", "bank").issue("QM1")
    (root / "tls.mqsc").write_text(
        "ALTER QMGR SSLKEYR('/tmp/QM1')\n"
        "ALTER CHANNEL(DEV.ADMIN.SVRCONN) CHLTYPE(SVRCONN) SSLCIPH(ANY) SSLCAUTH(OPTIONAL)\n"
    )
    over_tls = """
        echo '{"channel": [{"name": "DEV.ADMIN.SVRCONN", "type": "clientConnection", "clientConnection":
          {"queueManager": "QM1", "connection": [{"host": "127.0.0.1", "port": '$TENACE_PORT'}]},
          "transmissionSecurity": {"cipherSpecification": "ANY"}}]}' >/tmp/table.json
        printf '%s\\nsealed\\n' $TENACE_ADMIN_PASSWORD | MQSERVER= MQCCDTURL=/tmp/table.json \
          MQSSLKEYR=/tmp/QM1 MQSAMP_USER_ID=admin amqsputc DEV.QUEUE.2 QM1
        tenace get QM1 DEV.QUEUE.2
    """
    script = """
        "$1" -Iroot/prefix/inc "$2" -Lroot/prefix/lib64 -lmqic_r -o root/bin/bank
        mount --rbind /dev root/dev; mount -t proc none root/proc
        exec chroot root /prefix/bin/tenace run --mqsc /tls.mqsc -- sh -euc "$3"
    """
    arguments = (c_compiler(machine), ROOT / "examples/bank.c", SENT_AND_KEPT + over_tls)
    output = shell(script, *arguments, TMPDIR="/tmp")
    assert_only_the_transfer_was_kept(output)
    assert output.rstrip().endswith("sealed")


def test_the_wheel_passes_the_tests_of_an_installation():
    [wheel] = FILES.glob("*_x86_64.whl")
    command = [sys.executable, "-m", "pytest", "-q", ROOT / "tests/install"]
    subprocess.run(command, env={**os.environ, "TENACE_WHEEL": str(wheel)}, check=True)


def test_the_tour_on_arm64(shell, unpack, tmp_path):
    prefix = unpack("aarch64")
    (tmp_path / "cc").write_text(f'#!/bin/sh\nexec "{c_compiler("aarch64")}" "$@"\n')
    (tmp_path / "cc").chmod(0o755)
    tour = prefix / "share/tenace/examples/tour.sh"
    output = shell('PATH=$PWD:$PATH "$1"', tour, QEMU_LD_PREFIX=glibc_2_28("aarch64"))
    assert "sent to the queue" in output.rpartition("tenace get")[2]


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("layer", sorted(path.name for path in ROOT.glob("tests/unit/*/") if path.is_dir()))
def test_the_unit_tests_on_arm64(shell, layer):
    program = RELEASE / f"aarch64/tree/unit/{layer}_test"
    libraries = RELEASE / "aarch64/libraries/usr/lib/aarch64-linux-gnu"
    qemu = {"QEMU_LD_PREFIX": glibc_2_28("aarch64"), "QEMU_SET_ENV": f"LD_LIBRARY_PATH={libraries}"}
    assert "[  PASSED  ]" in shell('"$1" --gtest_brief=1', program, **qemu)


@pytest.mark.parametrize("ending", ["endmqm -i QM1", "kill -KILL $server; wait $server || true"])
@pytest.mark.parametrize("machines", [MACHINES, MACHINES[::-1]])
def test_a_store_opens_on_the_other_architecture(shell, unpack, tmp_path, machines, ending):
    (tmp_path / "long").write_bytes(os.urandom(3_000_000))
    script = f"""
        PATH=$1/bin:$PATH
        crtmqm QM1; tenace serve QM1 & server=$!
        until [[ $(dspmq) == *Running* ]]; do kill -0 $server; sleep 0.1; done
        echo 'DEFINE QLOCAL(Q) DEFPSIST(YES) MAXDEPTH(9999)' | runmqsc QM1
        seq 3000 | tenace put -q QM1 Q --lines --expiry 9999; tenace put -q QM1 Q --file long --priority 9
        tenace browse QM1 Q --json | sed 's/"expiry":[0-9]*//' >written; {ending}
        PATH=$2/bin:$PATH
        tenace verify QM1; strmqm QM1; tenace browse QM1 Q --json | sed 's/"expiry":[0-9]*//' | cmp - written
        tenace get QM1 Q | cmp - long; tenace get QM1 Q --all | cmp - <(seq 3000); tenace put QM1 Q more
    """
    prefixes = map(unpack, machines)
    output = shell(script, *prefixes, TENACE_HOME=tmp_path / "home", QEMU_LD_PREFIX=glibc_2_28("aarch64"))
    assert "3001 persistent messages recovered" in output


def test_the_client_library_on_musl(shell):
    script = """
        "$1/compiler/bin/zig" cc -target x86_64-linux-musl -dynamic -I"$2" "$3" "$1/tree/lib64/libmqm_r.so" \
          -Wl,-rpath,"$1/tree/lib64" -o bank
        readelf -l bank | grep ld-musl
        PATH=$PWD:$PATH "$4" run -- sh -euc "unset LD_LIBRARY_PATH; $5"
    """
    arguments = (RELEASE / "musl", INC, ROOT / "examples/bank.c", BIN / "tenace", SENT_AND_KEPT)
    assert_only_the_transfer_was_kept(shell(script, *arguments))
