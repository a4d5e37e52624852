"""Software that was written for IBM MQ, which scripts/install-bindings provides."""

import json
import shlex
from types import SimpleNamespace

from harness import BIN, BUILD, ROOT, wait_until

BINDINGS = BUILD / "bindings"
SOURCES = ROOT / "tests/bindings"
PYTHON = BINDINGS / "python/bin/python"


def as_user(*command):
    """The command, with nothing but `tenace env` to find the library."""
    return ["sh", "-c", f'eval "$({shlex.quote(str(BIN / "tenace"))} env)" && exec "$@"', "sh", *command]


def with_number_keys(members):
    return {int(key) if key.isdigit() else key: value for key, value in members.items()}


def read_pcf(qmgr, queue, at_least=1):
    """Takes a queue's messages. Each has its header's and descriptor's fields, and `data` by selector."""
    wait_until(lambda: qmgr.depth(queue) >= at_least, f"{at_least} messages on {queue}")
    output = qmgr.home.run(*as_user(PYTHON, SOURCES / "read_pcf.py", qmgr.name, queue)).stdout
    return [
        SimpleNamespace(**each["header"], **each["md"], data=each["parameters"])
        for each in json.loads(output, object_hook=with_number_keys)
    ]
