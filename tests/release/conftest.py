"""The checks of scripts/release, on the files that it has built. They need root."""

import subprocess
import tarfile

import pytest
from release_files import FILES


@pytest.fixture
def shell(tmp_path):
    """Runs a script as root of namespaces of its own, where arm64 programs run under qemu."""

    def run(script, *arguments, **variables):
        settings = [f"{name}={value}" for name, value in variables.items()]
        prelude = """
            ip link set lo up
            mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
            cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
        """
        apart = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
        command = [*apart, "env", *settings, "bash", "-euc", prelude + script, "bash", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, f"{done.stdout[-5000:]}\n{done.stderr[-5000:]}"
        return done.stdout

    return run


@pytest.fixture
def unpack(tmp_path):
    """The prefix in a machine's tarball."""

    def into_folder(machine):
        [tarball] = FILES.glob(f"*-{machine}.tar.gz")
        with tarfile.open(tarball) as archive:
            archive.extractall(tmp_path / machine)
        [prefix] = (tmp_path / machine).iterdir()
        return prefix

    return into_folder
