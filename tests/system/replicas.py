"""Replicated groups of real processes. Each instance has a TENACE_HOME of its own."""

import json
import re
import shutil

import pytest
from harness import Home, QueueManager, free_port, wait_until

import mqi

STARTED_AS_REPLICA = 94


def stanzas(addresses):
    return "".join(
        f"NativeHAInstance:\n   Name={name}\n   ReplicationAddress={address}\n"
        for name, address in addresses.items()
    )


def fields(line):
    return dict(re.findall(r"(\w+)\((.*?)\)", line))


class Member(QueueManager):
    def __init__(self, group, instance):
        path = group.path / instance
        path.mkdir(parents=True, exist_ok=True)
        super().__init__(Home(path), group.name)
        self.group, self.instance = group, instance
        self.ini = self.folder / "qm.ini"
        self.settings = ""  # More lines of its NativeHALocalInstance stanza.
        self.enter = []

    def create(self, *flags):
        self.home.run("crtmqm", "-lr", self.instance, *flags, self.name)
        return self.configure()

    def configure(self):
        local = f"NativeHALocalInstance:\n   Name={self.instance}\n{self.settings}"
        self.ini.write_text(local + stanzas(self.group.addresses))
        return self

    def start(self):
        started = self.home.run(*self.enter, *self.home._argv("strmqm", [self.name]), check=False)
        assert started.returncode == STARTED_AS_REPLICA, started.stdout + started.stderr
        return self

    def lose_disk(self):
        if self.pid:
            self.kill()
        shutil.rmtree(self.folder)

    def run(self, *command, **options):
        """A command that ends with the queue manager's name."""
        return self.home.run(*command, self.name, **options)

    def view(self):
        """The lines of dspmq -o nativeha -x."""
        return [fields(line) for line in self.run("dspmq", "-o", "nativeha", "-x", "-m").stdout.splitlines()]

    def status(self):
        return json.loads(self.run("tenace", "status", "--json").stdout)


class Group:
    def __init__(self, path, name="QM1", instances="abc", addresses=None):
        self.path, self.name = path, name
        self.addresses = addresses or {instance: f"127.0.0.1({free_port()})" for instance in instances}
        self.members = [Member(self, instance) for instance in self.addresses]
        self.port = None

    def __iter__(self):
        return iter(self.members)

    def start(self, *flags):
        for member in self:
            member.create(*flags).start()
        self.settled()
        return self

    def active(self, among=None):
        def find():
            return next(
                (member for member in among or self if member.pid and member.state() == "Running"), None
            )

        return wait_until(find, "an active instance")

    def replicas(self):
        active = self.active()
        return [member for member in self if member is not active]

    def settled(self, in_sync=None):
        """Returns the active instance, once that many are in sync: by default, all."""
        quorum = f"{in_sync or len(self.members)}/{len(self.members)}"
        return wait_until(lambda: (active := self.active()).view()[0]["QUORUM"] == quorum and active, quorum)

    def listen(self):
        """The instances share the port, since only the active one listens."""
        active = self.active()
        self.port = active.listen()
        active.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)")
        return self

    def connect(self, **how):
        return mqi.connect(self.name, channel="APP", port=self.port, **how)

    def close(self):
        for member in self:
            member.home.close()
            print(f"--- {member.instance}\n{member.log()[-5000:]}")  # Shown only if the test failed.


@pytest.fixture
def new_group(home):
    groups = []

    def make(**how):
        groups.append(Group(home.path / f"group{len(groups)}", **how))
        return groups[-1]

    yield make
    for each in groups:
        each.close()


@pytest.fixture
def group(new_group):
    """QM1 on a, b and c, in sync, with a listener, the channel APP and the queue Q."""
    running = new_group().start().listen()
    running.active().mqsc("DEFINE QLOCAL(Q)")
    return running
