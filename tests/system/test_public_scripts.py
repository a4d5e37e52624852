"""MQSC that others have published. It is not part of this repository, so these tests may skip.

The scripts open ports and name hosts, so they run in a network namespace that has only loopback.
"""

import os
import re
from pathlib import Path

import pytest
from harness import BIN, ROOT

FOLDER = Path(os.environ.get("TENACE_PUBLIC_MQSC", ROOT.parent / "shared" / "mqsc" / "public"))
SCRIPTS = sorted(FOLDER.resolve().glob("*.mqsc"))
pytestmark = pytest.mark.skipif(not SCRIPTS, reason=f"no MQSC scripts in {FOLDER}")

# By a part of the file's name: what fails on a new queue manager. Only AMQ8734E, the refused start of a
# service, would succeed on IBM MQ.
EXPECTED_FAILURES = {
    "mq-metric-samples": {"AMQ8147E", "AMQ8734E"},  # STOP and DELETE SERVICE come before its DEFINE.
    "mq-dev-badge-sample": {"AMQ8147E"},  # Stops the listener that only crtmqm -p defines.
    "mq01": {"AMQ8424E"},  # Its queue names have hyphens.
    "clearq": {"AMQ8147E"},  # Clears queues that it does not define.
}
RUN_EACH = """
ip link set lo up || exit
for script; do
  crtmqm -z QM1 && strmqm -z QM1 || exit
  echo "== $script"
  runmqsc -e -f "$script" QM1
  endmqm -z -i QM1 && dltmqm -z QM1 || exit
done
"""


def test_every_script_passes_verification(home):
    for script in SCRIPTS:
        home.run("runmqsc", "-v", "-f", script)


def test_every_script_runs_as_it_would_on_ibm_mq(home):
    isolated = ["--net"] if os.geteuid() == 0 else ["--net", "--map-root-user"]
    if home.run("unshare", *isolated, "true", check=False).returncode != 0:
        pytest.skip("network namespaces are not permitted here")
    path = {"PATH": f"{BIN}:{os.environ['PATH']}:/usr/sbin"}
    result = home.run("unshare", *isolated, "sh", "-c", RUN_EACH, "sh", *SCRIPTS, env=path, timeout=600)
    for script, output in zip(SCRIPTS, result.stdout.split("== /")[1:], strict=True):
        expected = next((ids for part, ids in EXPECTED_FAILURES.items() if part in script.name), set())
        assert set(re.findall(r"^(?:AMQ|TEN)\d{4}E", output, re.MULTILINE)) == expected, output
        assert ("All valid MQSC commands were processed" in output) == (not expected), output
