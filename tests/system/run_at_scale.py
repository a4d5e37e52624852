"""How soon `tenace run` has a queue manager ready. scripts/bench run runs it."""

import statistics
import time

ROUNDS, MOST_MS = 50, 200


def test_the_time_from_the_launch_to_a_persistent_put(home):
    command = "tenace put -q QM1 DEV.QUEUE.1 --persistent transfer && date +%s%N"
    times = []
    for _ in range(ROUNDS):
        start = time.time_ns()
        times.append((int(home.run("tenace", "run", "--", "sh", "-c", command).stdout) - start) / 1e6)
    print(f"\nmedian {statistics.median(times):.0f} ms, longest {max(times):.0f} ms")
    assert statistics.median(times) < MOST_MS
