"""Where the wheel has put Tenace."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

PREFIX = Path(__file__).parent / "prefix"
"""It has bin/, lib64/ and inc/."""

PROGRAM = PREFIX / "bin" / "tenace"


def run_program() -> NoReturn:
    """The command `tenace`."""
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(PROGRAM, [str(PROGRAM), *sys.argv[1:]])
