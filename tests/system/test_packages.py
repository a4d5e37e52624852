"""The packages, made from the build that is there and unpacked outside the checkout."""

import os
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import pytest
from harness import BIN, BUILD

pytestmark = pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="a .deb needs dpkg-dev")
ORDINARY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory(prefix="tenace-package-") as path:
        os.chmod(path, 0o777)
        yield Path(path)


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, f"{command}:\n{result.stdout}\n{result.stderr}"
    return result.stdout + result.stderr


def shell(folder, script, root):
    """As an ordinary user who knows only what was installed under `root`."""
    environment = {
        "HOME": folder,
        "PATH": f"{root}/usr/bin:/usr/bin:/bin",
        "PKG_CONFIG_PATH": f"{root}/usr/share/pkgconfig",
        "MANPATH": f"{root}/usr/share/man",
    }
    return run("bash", "-euc", script, cwd=folder, env=environment, **ORDINARY)


def check_deb(deb, folder):
    root = folder / "root"
    run("dpkg-deb", "--extract", deb, root)
    assert "libssl3" in run("dpkg-deb", "--field", deb, "Depends")
    outside = [path for path in (root / "usr").rglob("*") if path.is_symlink() or path.is_file()]
    assert all(path.name.startswith("tenace") and path.exists() for path in outside)
    assert sorted(path.name for path in root.iterdir()) == ["opt", "usr"]
    assert sorted(os.listdir(root / "opt/tenace/bin")) == sorted(os.listdir(BIN))
    assert "Type=notify" in (root / "usr/lib/systemd/system/tenace@.service").read_text()

    examples = root / "opt/tenace/share/tenace/examples"
    assert "sent to the queue" in shell(folder, f"{examples}/tour.sh", root).rpartition("tenace get")[2]
    script = f"""
        cc {examples}/bank.c $(pkg-config --cflags --libs tenace) -o bank
        tenace crtmqm BANK; tenace strmqm BANK; trap 'tenace endmqm -i BANK' EXIT
        echo 'DEFINE QLOCAL(ORDERS)' | tenace runmqsc BANK
        ./bank send BANK ORDERS; tenace browse BANK ORDERS

        . {root}/usr/share/bash-completion/completions/tenace
        offer() {{
            COMP_WORDS=(tenace "$@"); COMP_CWORD=$#; _tenace tenace "${{!#}}" || true
            echo "offers ${{COMPREPLY[*]}}."
        }}
        offer expl; offer dlq r; offer serve --log; offer status B
    """
    output = shell(folder, script, root)
    for expected in (
        "set by the application",
        "offers explain.",
        "offers retry.",
        "offers --log-format.",
        "offers BANK.",
    ):
        assert expected in output
    assert r"\-\-http\-keys" in (root / "usr/share/man/man1/tenace-serve.1").read_text()
    assert (root / "opt/tenace/share/man/man1/runmqsc.1").exists()


def check_tarball(tarball, folder):
    with tarfile.open(tarball) as archive:
        archive.extractall(folder / "unpacked")
    [prefix] = (folder / "unpacked").iterdir()
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(bank C)\nfind_package(Tenace 0.1 REQUIRED)\n"
        f"add_executable(bank {prefix}/share/tenace/examples/bank.c)\n"
        "target_link_libraries(bank Tenace::mqi)\n"
    )
    run("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "cmake", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder / "cmake")
    assert f"{prefix}/lib64/libmqm_r.so" in run("ldd", folder / "cmake/bank")
    assert str(prefix) in run("pkg-config", "--libs", prefix / "lib64/pkgconfig/tenace.pc")


def test_the_packages_work_away_from_the_checkout(folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder / "made")
    check_deb(*(folder / "made").glob("*.deb"), folder)
    check_tarball(*(folder / "made").glob("*.tar.gz"), folder)
