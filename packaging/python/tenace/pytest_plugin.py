"""The fixture `queue_manager`."""

from collections.abc import Generator, Iterator
from typing import Any

import pytest

from tenace.queue_manager import QueueManager

SHOWN_LOG_LINES = 20


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("tenace_mqsc", "MQSC files or folders for every queue_manager", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "mqsc(*paths): MQSC for this queue_manager, relative to the test's file"
    )


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """The log goes with its queue manager, and may say why a test failed."""
    report = (yield).get_result()
    if report.failed:
        for used in getattr(item, "funcargs", {}).values():
            if isinstance(used, QueueManager):
                last_lines = used.log().splitlines()[-SHOWN_LOG_LINES:]
                report.sections.append((f"The log of {used.name}", "\n".join(last_lines)))


@pytest.fixture
def queue_manager(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[QueueManager]:
    """A new queue manager for each test, with its variables in the environment."""
    marks = reversed(list(request.node.iter_markers("mqsc")))
    marked = [request.path.parent / path for mark in marks for path in mark.args]
    with QueueManager([*request.config.getini("tenace_mqsc"), *marked]) as private:
        for name, value in private.environment.items():
            monkeypatch.setenv(name, value)
        yield private
