"""The container's entry point and probes, as an ordinary user in a network namespace of their own."""

import os
import shutil
import subprocess

import pytest
from certificates import Authority
from harness import BIN, Home, wait_until

ADDRESS = "192.0.2.1"  # Not loopback, and only within the namespace.
ROOT_USER = os.geteuid() == 0
DEMOTE = ["setpriv", "--reuid=1001", "--regid=0", "--clear-groups"] if ROOT_USER else []
UNSHARE = ["unshare", "--net"] if ROOT_USER else ["unshare", "--net", "--map-root-user"]


class Container:
    def __init__(self, home, network_of=None):
        self.home = home
        self.bin, self.config, self.secrets = (home.path / name for name in ("bin", "etc", "secrets"))
        self.log_file = home.path / "log"
        shutil.copytree(BIN, self.bin, symlinks=True)  # The build may lie where only root can go.
        self.config.mkdir()
        self.secrets.mkdir()
        home.path.chmod(0o777)
        self.enter = network_of.enter if network_of else self.new_network()
        self.env = {
            "TENACE_CONFIG_FOLDER": str(self.config),
            "TENACE_SECRETS_FOLDER": str(self.secrets),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "LICENSE": "anything",
        }

    def new_network(self):
        setup = f"ip link set lo up && ip address add {ADDRESS}/32 dev lo && echo up && exec sleep infinity"
        network = self.home.spawn(*UNSHARE, "sh", "-c", setup, stdout=subprocess.PIPE)
        if not network.stdout.readline():
            pytest.skip("this user cannot make a network namespace")
        as_mapped = [] if ROOT_USER else ["--user", "--preserve-credentials"]
        return ["nsenter", f"--target={network.pid}", "--net", *as_mapped, *DEMOTE]

    def start(self, awaited, entry_point="runmqdevserver"):
        with self.log_file.open("w") as log:
            self.process = self.home.spawn(*self.enter, entry_point, env=self.env, stdout=log, stderr=log)
        wait_until(lambda: awaited in self.log() or self.process.poll() is not None, awaited)
        assert awaited in self.log()

    def log(self):
        return self.log_file.read_text()

    def run(self, *command, env=None, **options):
        return self.home.run(*self.enter, *command, env={**self.env, **(env or {})}, **options)

    def curl(self, *args):
        return self.run("curl", "-sk", "--noproxy", "*", *args, check=False)

    def probes(self):
        return [self.run(f"chkmq{name}", check=False).returncode for name in ("started", "ready", "healthy")]


def test_it_stands_in_for_the_developer_image(home):
    box = Container(home)
    box.env |= {"MQ_QMGR_NAME": "QM7", "MQ_ENABLE_METRICS": "true"}
    (box.secrets / "mqAppPassword").write_text("app")
    (box.secrets / "mqAdminPassword").write_text("admin\n")
    (box.config / "20-later.mqsc").write_text("ALTER QLOCAL(DEV.ORDERS) DEFPSIST(YES)\nNONSENSE\n")
    (box.config / "10-first.mqsc").write_text("DEFINE QLOCAL(DEV.ORDERS) REPLACE\n")
    assert box.probes() == [1, 1, 1]
    box.start("Started web server")
    assert (
        box.log().index("20-later.mqsc:2")
        < box.log().index("AMQ5026")
        < box.log().index("Started web server")
    )
    assert box.probes() == [0, 0, 0]

    client = {"MQSERVER": f"DEV.APP.SVRCONN/TCP/{ADDRESS}(1414)"}
    assert "2035" in box.run("amqsputc", "DEV.ORDERS", "QM7", env=client, check=False).stdout
    box.run("amqsputc", "DEV.ORDERS", "QM7", env={**client, "MQSAMP_USER_ID": "app"}, input="app\ntransfer\n")
    assert (
        'queue="DEV.ORDERS",persistence="persistent"} 1' in box.curl(f"http://{ADDRESS}:9157/metrics").stdout
    )

    box.process.terminate()
    assert box.process.wait() == 0 and box.probes() == [1, 1, 1]
    box.start("Started web server")
    message = f"{ADDRESS}:9443/ibmmq/rest/v2/messaging/qmgr/QM7/queue/DEV.ORDERS/message"
    assert "HTTPS only" in box.curl("-u", "admin:admin", f"http://{message}").stdout
    assert [box.curl("-u", login, f"https://{message}").stdout for login in ("admin:admin", "app:app")] == [
        "transfer"
    ] * 2


@pytest.mark.parametrize("stop", ["STOP LISTENER(SYSTEM.LISTENER.TCP.1)\n", ""])
def test_a_script_can_put_its_own_listener_in_the_place_of_the_images(home, stop):
    box = Container(home)
    box.env |= {"MQ_QMGR_NAME": "QM1", "MQ_ENABLE_EMBEDDED_WEB_SERVER": "false"}
    (box.config / "own.mqsc").write_text(
        f"{stop}ALTER LISTENER(SYSTEM.LISTENER.TCP.1) TRPTYPE(TCP) CONTROL(MANUAL)\n"
        "DEFINE LISTENER(OWN) TRPTYPE(TCP) PORT(1414) CONTROL(QMGR) REPLACE\nSTART LISTENER(OWN)\n"
    )
    box.start("QM1 is running", "runmqserver")
    assert "TEN5009E" not in box.log()
    shown = box.run("runmqsc", "QM1", input="DISPLAY LSSTATUS(*)\nDISPLAY QUEUE(DEV.*)\n", check=False).stdout
    assert "LISTENER(OWN)" in shown and "TCP.1" not in shown and "AMQ8147" in shown


def test_without_dev_objects_web_server_or_name(home):
    box = Container(home)
    box.env |= {"MQ_DEV": "false", "MQ_ENABLE_EMBEDDED_WEB_SERVER": "false", "HOSTNAME": "my-Host-1"}
    box.start("AMQ8003")
    assert "AMQ5026" in box.log() and "Started web server" not in box.log()
    assert "QMNAME(myHost1)" in box.run("chkmqready").stdout
    assert "AMQ8147" in box.run("runmqsc", "myHost1", input="DISPLAY QUEUE(DEV.*)\n", check=False).stdout
    could_not_connect = 7
    assert box.curl(f"https://{ADDRESS}:9443/").returncode == could_not_connect


def test_three_containers_are_a_native_ha_group(home):
    """They share one network namespace, where each has a replication port of its own."""
    first, authority, boxes = Container(home), Authority(home.path, "bank"), {}
    shared = {"MQ_NATIVE_HA": "true", "MQ_QMGR_NAME": "QM7", "MQ_ENABLE_EMBEDDED_WEB_SERVER": "false"}
    for number in range(3):
        shared[f"MQ_NATIVE_HA_INSTANCE_{number}_NAME"] = f"mq-{number}"
        shared[f"MQ_NATIVE_HA_INSTANCE_{number}_REPLICATION_ADDRESS"] = f"{ADDRESS}({9414 + number})"
    for name in ("mq-0", "mq-1", "mq-2"):
        (home.path / name).mkdir()
        box = boxes[name] = Container(Home(home.path / name), network_of=first)
        box.env |= {**shared, "HOSTNAME": name}

    def refusal(**changes):
        return box.run("runmqdevserver", env=changes, check=False).stderr

    assert "the links need TLS" in refusal()
    assert "ha/pki/keys" in refusal(MQ_NATIVE_HA_TLS="true")
    assert "needs MQ_QMGR_NAME" in refusal(MQ_QMGR_NAME="")
    assert "set both MQ_NATIVE_HA_INSTANCE_1_NAME" in refusal(MQ_NATIVE_HA_INSTANCE_1_NAME="")
    assert "line break" in refusal(MQ_NATIVE_HA_CIPHERSPEC="ANY\nName=other")
    assert "between groups" in refusal(MQ_NATIVE_HA_GROUP_ROLE="Recovery")

    def active():
        return wait_until(lambda: [box for box in boxes.values() if box.probes()[1] == 0], "a ready one")[0]

    try:
        for name, box in boxes.items():
            keys = box.config / "ha/pki/keys/ha"
            keys.mkdir(parents=True)
            stem = authority.issue(name)
            for ending in ("key", "crt", "pem"):
                shutil.copyfile(f"{stem}.{ending}", keys / f"tls.{ending}")
            (box.config / "timers.ini").write_text("NativeHALocalInstance:\n  SSLFipsRequired=No\n")
            (box.config / "queues.mqsc").write_text("DEFINE QLOCAL(ORDERS) DEFPSIST(YES) REPLACE\n")
            box.env["MQ_NATIVE_HA_IN_SYNC_TIMEOUT"] = "0"
            box.start("started as a replica")
            assert "SSLFipsRequired has no effect" in box.log()
        leader = active()
        wait_until(lambda: "QUORUM(3/3)" in leader.run("dspmq", "-o", "nativeha").stdout, "all in sync")
        assert sorted(box.probes() for box in boxes.values()) == [[0, 0, 0], [0, 20, 0], [0, 20, 0]]
        assert ", with TLS_" in leader.log()
        leader.run("amqsput", "ORDERS", "QM7", input="transfer\n")
        leader.process.terminate()
        assert leader.process.wait() == 0
        assert "transfer" in active().run("tenace", "get", "QM7", "ORDERS").stdout
    finally:
        for box in boxes.values():
            box.home.close()
