"""These tests know only the wheel that TENACE_WHEEL names, and work outside the checkout."""

import os
import subprocess
import sys

import pytest
from harness import ROOT


class User:
    """A shell in an empty folder, with a Python environment that has the wheel and pytest."""

    def __init__(self, folder):
        self.folder = folder
        self.scratch = folder / "tmp"
        self.scratch.mkdir()
        path = f"{folder}/my venv/bin:{os.environ['PATH']}"
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith(("TENACE", "MQ"))
        }
        self.env |= {"PATH": path, "TMPDIR": str(self.scratch), "TENACE_HOME": str(folder / "home")}
        self.env["PIP_CONSTRAINT"] = f"{ROOT}/tests/requirements.txt {ROOT}/tests/bindings/requirements.txt"
        self.run(sys.executable, "-m", "venv", "my venv")
        self.run("pip", "install", "--quiet", os.environ["TENACE_WHEEL"], "pytest")

    def run(self, *command):
        done = subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}:\n{done.stdout}\n{done.stderr}"
        assert not list(self.scratch.glob("tenace-run-*"))
        return done.stdout


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)
